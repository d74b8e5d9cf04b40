#include "preload/probe/outlived.h"

#include "shared/journal/lock.h"
#include "shared/signal_safe/chars.h"
#include "shared/signal_safe/measure.h"
#include "shared/signal_safe/sys.h"

#include <string.h>

enum {
    FIELDS_FROM_STATE_TO_THREADS = 17,
    FIELDS_FROM_THREADS_TO_START = 2,
    NS_PER_TICK = 10000000,
    CLOCK_SLACK_S = 60, /* the wall clock may have been set since the build began */
};

static bool is_locked(const char *journal, enum journal_lock lock)
{
    struct flock range = {.l_type = F_WRLCK, .l_start = lock, .l_len = 1};
    int fd = sys_open(AT_FDCWD, journal, O_RDONLY | O_NONBLOCK);
    bool is_held = fd >= 0 && SYS(fcntl, fd, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;

    SYS(close, fd);
    return is_held;
}

static const char *skip_fields(const char *text, int count)
{
    for (; count > 0 && *text; text++)
        count -= *text == ' ';
    return text;
}

/* Whether the root's pid is now that of a zombie, or of a process that began after the build. */
static bool pid_is_no_longer_the_root(const struct ticket *ticket)
{
    char path[MEASURE_FOLDER_SIZE + sizeof "stat"], stat[1024];
    const char *state = NULL;

    measure_folder(ticket->root_pid, path);
    memcpy(path + strlen(path), "stat", sizeof "stat");
    sys_read_file(AT_FDCWD, path, stat, sizeof stat);
    for (const char *at = stat; (at = strchr(at, ')')) && at[1]; at++)
        state = at + 2;
    if (!state)
        return false;

    const char *threads = skip_fields(state, FIELDS_FROM_STATE_TO_THREADS);
    const char *start = skip_fields(threads, FIELDS_FROM_THREADS_TO_START);
    int64_t age_ns = sys_clock_ns(CLOCK_BOOTTIME) - chars_take_number(&start) * NS_PER_TICK;
    int64_t build_age_ns = sys_clock_ns(CLOCK_REALTIME) - ticket->start_time_ns;

    return (*state == 'Z' && chars_take_number(&threads) == 1) ||
           (age_ns < build_age_ns - CLOCK_SLACK_S * NS_PER_S &&
            !is_locked(ticket->journal, LOCK_OF_LAUNCHER));
}

bool build_has_launcher(const struct ticket *ticket)
{
    return is_locked(ticket->journal, LOCK_OF_LAUNCHER);
}

bool outlived_its_build(const struct ticket *ticket)
{
    /* From another pid namespace, the root cannot be seen. */
    if (is_locked(ticket->journal, LOCK_OF_SAMPLER) || !ticket->root_pid_space ||
        measure_pid_space(MEASURE_SELF) != ticket->root_pid_space)
        return false;
    return SYS(kill, ticket->root_pid, 0) == -ESRCH || pid_is_no_longer_the_root(ticket);
}
