#include "preload/probe/time_file.h"

#include "preload/probe/state.h"
#include "shared/signal_safe/chars.h"
#include "shared/signal_safe/sys.h"
#include "shared/signal_safe/time_flags.h"

#include <sys/statfs.h>

#define LEAST_FREE_BYTES (256 * MIB)

static bool is_timed;

void time_file_look_at(char *const *argv)
{
    for (; probe.ticket.flags & TICKET_COMPILER_TRACES && argv && *argv; argv++)
        is_timed |= time_flags_is_mark(*argv);
}

/* Not inlined, so that other opens do not pay for its stack. */
__attribute__((noinline)) static int open_beside_journal(int flags)
{
    char path[TICKET_MAX_SIZE + 64];
    struct chars out = chars_in(path, sizeof path);

    chars_add(&out, probe.ticket.journal);
    chars_add(&out, TIME_FLAGS_FOLDER_SUFFIX);
    SYS(mkdirat, AT_FDCWD, path, 0700);
    chars_add(&out, "/");
    chars_add_number(&out, (uint64_t)sys_getpid());
    chars_add(&out, "-");
    chars_add_number(&out, (uint64_t)sys_now_ns());
    return (int)SYS(openat, AT_FDCWD, path, flags | O_EXCL, 0600);
}

/* Clang fails if it cannot write the file, and the build must not. */
bool time_file_divert(const char *path, int flags, int *fd)
{
    if (!is_timed || !(flags & O_CREAT) || !path || !time_flags_name_output(path))
        return false;

    struct statfs room = {0};
    bool can_keep = SYS(statfs, probe.ticket.journal, &room) == 0 &&
                    (int64_t)room.f_bavail > LEAST_FREE_BYTES / MAX_OF(room.f_bsize, 1);
    *fd = can_keep ? open_beside_journal(flags) : -1;
    if (*fd < 0)
        *fd = (int)SYS(openat, AT_FDCWD, "/dev/null", flags, 0600);
    return *fd >= 0;
}
