#include "cli/live/blockage.h"

#include "shared/base/clock.h"
#include "shared/proc/process.h"
#include "shared/signal_safe/sys.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* By a part of the name of the kernel's function in which it sleeps. The first that fits counts. */
static const struct {
    const char *function, *words;
} waits[] = {
    {"pipe_read", "blocked reading a pipe"},
    {"pipe_write", "blocked writing to a full pipe"},
    {"wait_for_partner", "blocked opening a named pipe"},
    {"fifo_open", "blocked opening a named pipe"},
    {"pipe_wait", "blocked on a pipe"},
    {"locks_", "waiting for a file lock"},
    {"flock", "waiting for a file lock"},
    {"setlk", "waiting for a file lock"},
    {"futex", "waiting for a lock or another thread"},
    {"nanosleep", "sleeping"},
    {"do_wait", "waiting for a child"},
    {"sigsuspend", "waiting for a signal"},
    {"sigtimedwait", "waiting for a signal"},
    {"pause", "waiting for a signal"},
    {"accept", "waiting for a connection"},
    {"connect", "connecting"},
    {"unix_", "blocked on a socket"},
    {"sk_wait", "blocked on a socket"},
    {"skb_wait", "blocked on a socket"},
    {"tty_", "blocked on the terminal"},
    {"wait_woken", "blocked on a socket or the terminal"},
    {"poll", "waiting for input"},
    {"select", "waiting for input"},
};

/* The pid may be of another namespace, where it means another process than here. */
static bool started_as(const struct process_stat *stat, const struct build *build,
                       const struct program *program)
{
    int64_t age_ns =
        clock_ns(CLOCK_BOOTTIME) - stat->start_ticks * (NS_PER_S / sysconf(_SC_CLK_TCK));
    int64_t start_us = (clock_ns(CLOCK_REALTIME) - age_ns - build->start_time_ns) / NS_PER_US;

    while (program->in_place)
        program = &build->programs.items[program->parent];
    return start_us > program->start_us - US_PER_S && start_us < program->start_us + US_PER_S;
}

const char *blockage_find(const struct build *build, const struct program *program)
{
    int proc_fd = open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct process_stat stat;
    char path[32], function[128];

    if (proc_fd < 0)
        return NULL;
    snprintf(path, sizeof path, "%d/wchan", program->pid);
    sys_read_file(proc_fd, path, function, sizeof function);

    bool is_it =
        process_stat_read(proc_fd, program->pid, &stat) && started_as(&stat, build, program);
    close(proc_fd);
    if (!is_it)
        return NULL;
    if (stat.state != 'S')
        return stat.state == 'D'                        ? "waiting for storage or the kernel"
               : stat.state == 'R'                      ? "waiting for a core"
               : stat.state == 'T' || stat.state == 't' ? "stopped"
                                                        : NULL;
    for (size_t i = 0; i < ARRAY_LEN(waits); i++)
        if (strstr(function, waits[i].function))
            return waits[i].words;
    return NULL;
}
