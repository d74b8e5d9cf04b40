#include "preload/probe/files.h"

#include "preload/probe/file_id.h"
#include "preload/probe/reads.h"
#include "preload/probe/recorder.h"
#include "preload/probe/repeats.h"
#include "preload/probe/state.h"
#include "preload/probe/symbols.h"
#include "shared/signal_safe/chars.h"
#include "shared/signal_safe/source_names.h"
#include "shared/signal_safe/sys.h"

#include <linux/magic.h>
#include <string.h>
#include <sys/statfs.h>

/* The caller's stack may be small, so a folder that was named by a longer path is not followed. */
#define FOLDER_PATH_ROOM 1024
#define NO_PATH (-1)

static uint64_t write_round; /* see is_repeat */
static bool has_noted_write, has_noted_source;

static bool is_recording_files(void)
{
    return probe_is_recording() && (probe.ticket.flags & TICKET_FILES);
}

static void add_path_of(struct draft *draft, int fd)
{
    char link[32];
    struct chars out = chars_in(link, sizeof link);

    chars_add(&out, "/proc/self/fd/");
    chars_add_number(&out, (unsigned)fd);

    size_t start = draft->size;
    draft_add_link(draft, link);
    draft_mask_known(draft, start, probe.preload.secrets);
}

/* `fd` gives the file's absolute path, or is NO_PATH. */
static void send_file(enum record_type type, struct record_file body, int fd)
{
    struct draft draft;

    recorder_begin(&draft, type, &body, sizeof body);
    if (fd != NO_PATH)
        add_path_of(&draft, fd);
    recorder_send(&draft);
}

static unsigned use_of(int flags, const struct stat *info)
{
    bool has_contents = info->st_size > 0;

    /* Steps that add to one log do not wait for each other. */
    if ((flags & O_APPEND) && has_contents)
        return 0;
    if ((flags & O_ACCMODE) == O_RDWR && has_contents && file_id_is_changed(info))
        return FILE_READ | FILE_WRITTEN;
    return FILE_WRITTEN;
}

/* A fork has its parent's memory, so the pid is part of the key. A write counts anew under another
 * name, after a removal, and once a child has ended: a shell opens each redirection for the child
 * that comes next.
 */
static bool is_repeat(uint64_t id, unsigned use, const char *path)
{
    uint64_t key = hash_mix(hash_mix(id, use), (uint64_t)sys_getpid());

    if (use != FILE_READ) {
        __atomic_store_n(&has_noted_write, true, __ATOMIC_RELAXED);
        key = hash_mix(key + __atomic_load_n(&write_round, __ATOMIC_RELAXED),
                       path ? hash_text(path) : 0);
    }
    return repeats_check(key);
}

/* After a fork, a store costs the parent a page fault. */
void files_note_child_ended(void)
{
    if (__atomic_load_n(&has_noted_write, __ATOMIC_RELAXED) &&
        __atomic_exchange_n(&has_noted_write, false, __ATOMIC_RELAXED))
        __atomic_fetch_add(&write_round, 1, __ATOMIC_RELAXED);
}

/* The first source that a compiler opens is the one that it compiles. */
static bool is_first_source(const char *path)
{
    if (__atomic_load_n(&has_noted_source, __ATOMIC_RELAXED) || !source_names_include(path))
        return false;
    __atomic_store_n(&has_noted_source, true, __ATOMIC_RELAXED);
    return true;
}

/* Those that name a step or order two are recorded at once, so that a kill does not lose them. */
static void note_read(int fd, int at, const char *path, const struct stat *info)
{
    bool is_changed = file_id_is_changed(info), is_first = path && is_first_source(path);
    struct record_file read =
        file_id_describe(is_changed || is_first ? file_id_of(fd, "", info) : 0, FILE_READ, info);
    /* Such as /dev/stdin. */
    bool is_alias = !path || chars_after(path, "/dev/") || chars_after(path, "/proc/");

    if (is_repeat(is_changed ? read.id : record_file_version(&read), FILE_READ, path) && !is_first)
        return;
    if (is_changed)
        send_file(RECORD_FILE, read, NO_PATH);
    if (is_first || is_alias || !reads_hold(at, path, &read))
        send_file(RECORD_SOURCE, read, fd);
}

/* The clocks of files are coarse, so only assembly can tell for sure. */
static bool may_be_old(const struct stat *info)
{
    return MIN_OF(timespec_ns(info->st_mtim), timespec_ns(info->st_ctim)) <
           probe.ticket.start_time_ns;
}

static void note_write(int fd, const char *path, int flags, const struct stat *info)
{
    unsigned use = use_of(flags, info);
    bool keeps_contents = !(flags & (O_TRUNC | O_EXCL));

    if (!use)
        return;

    struct record_file write = file_id_describe(file_id_of(fd, "", info), use, info);
    if (is_repeat(write.id, use, path))
        return;
    write.is_updated = keeps_contents && ((flags & O_APPEND) || (flags & O_ACCMODE) == O_RDWR);
    send_file(RECORD_FILE, write, fd);
}

/* The kernel's own files look empty and newly changed. */
static bool is_kernel_file(int fd, const char *path, const struct stat *info)
{
    struct statfs system = {0};

    if (info->st_blocks > 0 || !path)
        return false;
    if (*path == '/')
        return chars_after(path, "/proc/") || chars_after(path, "/sys/");
    return SYS(fstatfs, fd, &system) == 0 &&
           (system.f_type == PROC_SUPER_MAGIC || system.f_type == SYSFS_MAGIC);
}

static bool is_programs_call(void)
{
    return !probe.sampler_tid || SYS(gettid) != probe.sampler_tid;
}

void files_note_open(int fd, int at, const char *path, int flags)
{
    struct stat info = {0};

    if (!is_recording_files() || (flags & O_PATH) ||
        ((flags & O_DIRECTORY) && (flags & O_TMPFILE) != O_TMPFILE) || SYS(fstat, fd, &info) != 0 ||
        !S_ISREG(info.st_mode) || is_kernel_file(fd, path, &info) || !is_programs_call())
        return;
    if (path)
        reads_end_search(path);
    if ((flags & O_ACCMODE) == O_RDONLY)
        note_read(fd, at, path, &info);
    else
        note_write(fd, path, flags, &info);
}

void files_note_miss(int at, const char *path)
{
    if (is_recording_files() && path && *path && is_programs_call())
        reads_hold_miss(at, path);
}

void files_note_found(const char *path)
{
    if (is_recording_files())
        reads_end_search(path);
}

static void note_displacing(int at, const char *path, bool is_removal)
{
    struct stat info = {0};

    if (!is_recording_files() ||
        SYS(newfstatat, at, path, &info, is_removal ? AT_SYMLINK_NOFOLLOW : 0) != 0 ||
        !S_ISREG(info.st_mode) || !(is_removal || may_be_old(&info)) || !is_programs_call())
        return;

    /* Closing this kind of descriptor drops none of the program's locks. */
    int fd = may_be_old(&info) ? sys_open(at, path, O_PATH) : NO_PATH;
    send_file(RECORD_DISPLACED,
              file_id_describe(file_id_of(at, path, &info), is_removal ? 0 : FILE_WRITTEN, &info),
              MAX_OF(fd, NO_PATH));
    if (fd >= 0)
        SYS(close, fd);
}

void files_note_opening(int at, const char *path, int flags)
{
    if ((flags & O_ACCMODE) != O_RDONLY && !(flags & (O_EXCL | O_APPEND)))
        note_displacing(at, path, false);
}

void files_note_removing(int at, const char *path)
{
    note_displacing(at, path, true);
    __atomic_fetch_add(&write_round, 1, __ATOMIC_RELAXED);
}

/* The old path is gone, so it is given by its parent, which is still there, and its last name. */
static void send_folder_move(int from_fd, const char *from, int moved_fd)
{
    char parent[FOLDER_PATH_ROOM] = ".";
    size_t length = strlen(from);
    struct draft draft;

    while (length > 0 && from[length - 1] == '/')
        length--;
    while (length > 0 && from[length - 1] != '/')
        length--;
    if (length >= sizeof parent)
        return;
    memcpy(parent, from, length);
    parent[length > 0 ? length : 1] = '\0';

    int parent_fd = sys_open(from_fd, parent, O_PATH | O_DIRECTORY);
    if (parent_fd < 0)
        return;
    recorder_begin(&draft, RECORD_FOLDER_MOVED, NULL, 0);
    add_path_of(&draft, moved_fd);
    add_path_of(&draft, parent_fd);

    size_t name = draft.size;
    draft_add_text(&draft, from + length);
    draft_mask_known(&draft, name, probe.preload.secrets);
    recorder_send(&draft);
    SYS(close, parent_fd);
}

void files_note_name(int from_fd, const char *from, int to_fd, const char *to, enum file_use use)
{
    if (!is_recording_files())
        return;

    int fd = sys_open(to_fd, to, O_PATH | O_NOFOLLOW);
    struct stat info = {0};

    if (fd < 0)
        return;
    if (SYS(fstat, fd, &info) == 0 && S_ISREG(info.st_mode))
        send_file(RECORD_FILE, file_id_describe(file_id_of(fd, "", &info), use, &info), fd);
    else if (S_ISDIR(info.st_mode))
        send_folder_move(from_fd, from, fd);
    SYS(close, fd);
}

static void note_library(const char *path)
{
    /* The system's own libraries are not worth a system call each. */
    if (!chars_base_name(path)[0] || chars_base_name(path) == path || chars_after(path, "/lib") ||
        chars_after(path, "/usr/lib"))
        return;

    uint64_t id = file_id_if_changed(AT_FDCWD, path);
    if (id)
        send_file(RECORD_FILE, (struct record_file){.id = id, .use = FILE_READ}, NO_PATH);
}

void files_note_libraries(void)
{
    if (is_recording_files())
        symbols_visit_libraries(note_library);
}
