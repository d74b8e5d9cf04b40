/* Calls that change what a process may do.
 *
 * Entering a namespace needs a single thread, and glibc aborts if a change of user fails in only
 * some threads, so the root's sampler thread steps aside for these. Either may also put the journal
 * out of reach, so samples that were held back are written first. A seccomp filter could kill the
 * process for any call of ours, so the probe falls silent under one. */
#include "preload/probe/ending.h"
#include "preload/probe/files.h"
#include "preload/probe/launch.h"
#include "preload/probe/profiling.h"
#include "preload/probe/recorder.h"
#include "preload/probe/root.h"
#include "preload/probe/state.h"
#include "preload/probe/symbols.h"
#include "shared/signal_safe/sys.h"

#include <grp.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stdarg.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef SYS_openat2
#define SYS_openat2 437
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own */
#define WRAP_PARKED(name, parameters, arguments) \
    EXPORT int name parameters                   \
    {                                            \
        profiling_flush();                       \
        root_park();                             \
        int result = NEXT(name) arguments;       \
        root_resume();                           \
        return result;                           \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

WRAP_PARKED(unshare, (int flags), (flags))
WRAP_PARKED(setns, (int fd, int type), (fd, type))
WRAP_PARKED(setuid, (uid_t user), (user))
WRAP_PARKED(setgid, (gid_t group), (group))
WRAP_PARKED(seteuid, (uid_t user), (user))
WRAP_PARKED(setegid, (gid_t group), (group))
WRAP_PARKED(setreuid, (uid_t real, uid_t effective), (real, effective))
WRAP_PARKED(setregid, (gid_t real, gid_t effective), (real, effective))
WRAP_PARKED(setresuid, (uid_t real, uid_t effective, uid_t saved), (real, effective, saved))
WRAP_PARKED(setresgid, (gid_t real, gid_t effective, gid_t saved), (real, effective, saved))
WRAP_PARKED(setgroups, (size_t count, const gid_t *groups), (count, groups))
WRAP_PARKED(initgroups, (const char *user, gid_t group), (user, group))

/* Libraries test for seccomp with calls that are meant to fail. */
static bool installs_filter(long number, const long *args)
{
    if (number == SYS_prctl)
        return (int)args[0] == PR_SET_SECCOMP && (args[1] == SECCOMP_MODE_STRICT || args[2]);
    if (number != SYS_seccomp)
        return false;
    return (args[0] == SECCOMP_SET_MODE_STRICT && !args[1]) ||
           (args[0] == SECCOMP_SET_MODE_FILTER && args[2]);
}

/* Returns whether to call end_confinement if the filter is refused. */
static bool begin_confinement(long number, const long *args)
{
    if (!installs_filter(number, args) || probe.preload.confined)
        return false;
    profiling_stop();
    if (probe_is_recording())
        recorder_note_confined();
    /* This is the root's last chance to write a trace. */
    root_finish(true);
    root_park();
    probe.preload.confined = true;
    return true;
}

static void end_confinement(void)
{
    probe.preload.confined = false;
    root_resume();
}

static void take_arguments(va_list list, long *args, size_t count)
{
    for (size_t i = 0; i < count; i++)
        args[i] = va_arg(list, long);
}

EXPORT int prctl(int option, ...)
{
    long args[5] = {option};
    va_list list;

    va_start(list, option);
    take_arguments(list, args + 1, ARRAY_LEN(args) - 1);
    va_end(list);

    bool confining = begin_confinement(SYS_prctl, args);
    int result = NEXT(prctl)(option, args[1], args[2], args[3], args[4]);
    if (confining && result < 0)
        end_confinement();
    return result;
}

static int call_raw_execve(const struct launch *launch, char *const *environment)
{
    return (int)NEXT(syscall)(SYS_execve, launch->path, launch->argv, environment);
}

/* glibc has no function for seccomp, and sandboxes make the other calls this way too. */
EXPORT long syscall(long number, ...)
{
    long args[6];
    va_list list;

    va_start(list, number);
    take_arguments(list, args, ARRAY_LEN(args));
    va_end(list);

    if (number == SYS_execve)
        return launch_program(&(struct launch){.dir_fd = AT_FDCWD,
                                               .path = (const char *)args[0],
                                               .argv = (char *const *)args[1],
                                               .environment = (char *const *)args[2],
                                               .call = call_raw_execve});

    bool confining = begin_confinement(number, args);
    bool needs_one_thread = number == SYS_unshare || number == SYS_setns;
    if (number == SYS_exit_group)
        ending_note_exit((int)args[0]);
    if (needs_one_thread)
        profiling_flush();
    /* The sampler thread must not outlive the main thread, or the process would never end. */
    if (needs_one_thread || (number == SYS_exit && root_is_caller() && SYS(gettid) == sys_getpid()))
        root_park();

    long result = NEXT(syscall)(number, args[0], args[1], args[2], args[3], args[4], args[5]);
    if (needs_one_thread)
        root_resume();
    /* Before glibc 2.43 this is the only way to it. Its struct open_how starts with the flags. */
    if (number == SYS_openat2 && result >= 0)
        files_note_open((int)result, (int)args[0], (const char *)args[1],
                        (int)*(const uint64_t *)args[2]);
    if (confining && result < 0)
        end_confinement();
    return result;
}
