#include "preload/probe/file_id.h"

#include "preload/probe/state.h"
#include "shared/signal_safe/sys.h"

#include <unistd.h>

/* File times come from a coarse clock, and some file systems keep only whole seconds. */
#define CLOCK_MARGIN_NS (20 * NS_PER_MS)
#define WHOLE_SECONDS_MARGIN_NS (2 * NS_PER_S)
/* An overlay mount shows a file with its own inode and time of birth, but on another device, so the
 * device is left out where those two are enough. They are not with a low inode: each sandbox's
 * fresh tmpfs counts from 1, and two may make a file in the same tick of the clock. */
#define LEAST_RARE_INODE 65536
#define DEVICE_SHIFT 40

bool file_id_is_changed(const struct stat *info)
{
    int64_t margin_ns = info->st_ctim.tv_nsec ? CLOCK_MARGIN_NS : WHOLE_SECONDS_MARGIN_NS;

    return timespec_ns(info->st_ctim) >= probe.ticket.start_time_ns - margin_ns;
}

uint64_t file_id_of(int dir_fd, const char *path, const struct stat *info)
{
    struct statx extended = {0};
    bool has_birth =
        SYS(statx, dir_fd, path, AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_BTIME, &extended) == 0 &&
        (extended.stx_mask & STATX_BTIME);
    uint64_t device = has_birth && info->st_ino >= LEAST_RARE_INODE ? 0 : info->st_dev;
    uint64_t id = hash_mix(hash_mix(0, device), info->st_ino);

    if (has_birth)
        id =
            hash_mix(hash_mix(id, (uint64_t)extended.stx_btime.tv_sec), extended.stx_btime.tv_nsec);
    return id | 1;
}

struct record_file file_id_describe(uint64_t id, unsigned use, const struct stat *info)
{
    return (struct record_file){
        .id = id,
        .use = use,
        .modified_ns = timespec_ns(info->st_mtim),
        .size = info->st_size,
        .inode = info->st_ino + ((uint64_t)info->st_dev << DEVICE_SHIFT),
    };
}

uint64_t file_id_if_changed(int dir_fd, const char *path)
{
    struct stat info = {0};
    long result = *path ? SYS(newfstatat, dir_fd, path, &info) : SYS(fstat, dir_fd, &info);

    return result == 0 && S_ISREG(info.st_mode) && file_id_is_changed(&info)
               ? file_id_of(dir_fd, path, &info)
               : 0;
}

struct record_given file_id_given(const char *path, bool with_streams)
{
    struct record_given given = {0};

    /* This is asked for the first record too, before the process has joined the build. */
    if (!(probe.ticket.flags & TICKET_FILES))
        return given;
    given.program = *path ? file_id_if_changed(AT_FDCWD, path) : 0;
    if (with_streams) {
        given.input = file_id_if_changed(STDIN_FILENO, "");
        if (!(SYS(fcntl, STDOUT_FILENO, F_GETFL) & O_APPEND))
            given.output = file_id_if_changed(STDOUT_FILENO, "");
    }
    return given;
}
