#include "preload/probe/files.h"

#include "preload/probe/recorder.h"
#include "preload/probe/state.h"
#include "preload/probe/symbols.h"
#include "shared/bare/chars.h"
#include "shared/bare/sys.h"

#include <unistd.h>

/* File times come from a coarse clock, and some file systems keep only whole seconds. */
#define CLOCK_MARGIN_NS (20 * NS_PER_MS)
#define WHOLE_SECONDS_MARGIN_NS (2 * NS_PER_S)

static bool is_recording_files(void)
{
    return probe_is_recording() && (probe.ticket.flags & TICKET_FILES);
}

/* Nearly every source and header stops here, at the cost of one fstat. */
static bool changed_in_build(const struct stat *info)
{
    int64_t changed_ns = info->st_ctim.tv_sec * NS_PER_S + info->st_ctim.tv_nsec;
    int64_t margin_ns = info->st_ctim.tv_nsec ? CLOCK_MARGIN_NS : WHOLE_SECONDS_MARGIN_NS;

    return changed_ns >= probe.ticket.start_time_ns - margin_ns;
}

/* It survives renames and links. Inode numbers are reused within milliseconds, hence the time of
 * birth, where the kernel and the file system keep one. */
static uint64_t identify(int dir_fd, const char *path, const struct stat *info)
{
    struct statx extended = {0};
    uint64_t id = hash_mix(hash_mix(0, info->st_dev), info->st_ino);

    if (SYS(statx, dir_fd, path, AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_BTIME, &extended) == 0 &&
        (extended.stx_mask & STATX_BTIME))
        id =
            hash_mix(hash_mix(id, (uint64_t)extended.stx_btime.tv_sec), extended.stx_btime.tv_nsec);
    return id | 1;
}

/* An empty path stands for `dir_fd` itself. 0 unless the build may have written the file. */
static uint64_t identify_if_changed(int dir_fd, const char *path)
{
    struct stat info = {0};
    long result = *path ? SYS(newfstatat, dir_fd, path, &info) : SYS(fstat, dir_fd, &info);

    return result == 0 && S_ISREG(info.st_mode) && changed_in_build(&info)
               ? identify(dir_fd, path, &info)
               : 0;
}

/* `fd` gives the file's absolute path; a read needs none, as its writer has told it. */
static void send_use(uint64_t id, unsigned use, int fd)
{
    struct record_file body = {.id = id, .use = use};
    char link[32];
    struct chars out = chars_in(link, sizeof link);
    struct draft draft;

    recorder_begin(&draft, RECORD_FILE, &body, sizeof body);
    if (use != FILE_READ) {
        chars_add(&out, "/proc/self/fd/");
        chars_add_number(&out, (unsigned)fd);
        draft_add_link(&draft, link);
    }
    recorder_send(&draft);
}

static unsigned use_of(int flags, const struct stat *info)
{
    bool has_contents = info->st_size > 0;

    if ((flags & O_ACCMODE) == O_RDONLY)
        return changed_in_build(info) ? FILE_READ : 0;
    /* Steps that add to one log do not wait for each other. */
    if ((flags & O_APPEND) && has_contents)
        return 0;
    if ((flags & O_ACCMODE) == O_RDWR && has_contents && changed_in_build(info))
        return FILE_READ | FILE_WRITTEN;
    return FILE_WRITTEN;
}

void files_note_open(int fd, const char *path, int flags)
{
    struct stat info = {0};

    if (!is_recording_files() || (flags & O_PATH) ||
        ((flags & O_DIRECTORY) && (flags & O_TMPFILE) != O_TMPFILE) || SYS(fstat, fd, &info) != 0 ||
        !S_ISREG(info.st_mode))
        return;

    unsigned use = use_of(flags, &info);
    /* The kernel's own files look empty and newly changed. */
    bool is_kernel_file =
        info.st_blocks == 0 && path && (chars_after(path, "/proc/") || chars_after(path, "/sys/"));
    if (use && !is_kernel_file && !(probe.sampler_tid && SYS(gettid) == probe.sampler_tid))
        send_use(identify(fd, "", &info), use, fd);
}

void files_note_name(int dir_fd, const char *path, enum file_use use)
{
    if (!is_recording_files())
        return;

    /* Closing this kind of descriptor drops none of the program's locks. */
    int fd = sys_open(dir_fd, path, O_PATH | O_NOFOLLOW);
    struct stat info = {0};

    if (fd < 0)
        return;
    if (SYS(fstat, fd, &info) == 0 && S_ISREG(info.st_mode))
        send_use(identify(fd, "", &info), use, fd);
    SYS(close, fd);
}

struct record_given files_given(const char *path, bool with_streams)
{
    struct record_given given = {0};

    /* This is asked for the first record too, before the process has joined the build. */
    if (!(probe.ticket.flags & TICKET_FILES))
        return given;
    given.program = *path ? identify_if_changed(AT_FDCWD, path) : 0;
    if (with_streams) {
        given.input = identify_if_changed(STDIN_FILENO, "");
        if (!(SYS(fcntl, STDOUT_FILENO, F_GETFL) & O_APPEND))
            given.output = identify_if_changed(STDOUT_FILENO, "");
    }
    return given;
}

static void note_library(const char *path)
{
    /* The system's own libraries are not worth a system call each. */
    if (!chars_base_name(path)[0] || chars_base_name(path) == path || chars_after(path, "/lib") ||
        chars_after(path, "/usr/lib"))
        return;

    uint64_t id = identify_if_changed(AT_FDCWD, path);
    if (id)
        send_use(id, FILE_READ, -1);
}

void files_note_libraries(void)
{
    if (is_recording_files())
        symbols_visit_libraries(note_library);
}
