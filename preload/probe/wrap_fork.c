/* fork and clone. vfork has no wrapper, since none can return twice: its child is noticed by its
 * pid when it calls exec or _exit. */
#include "preload/probe/launch.h"
#include "preload/probe/recorder.h"
#include "preload/probe/state.h"
#include "preload/probe/symbols.h"
#include "shared/signal_safe/sys.h"

#include <sched.h>
#include <stdarg.h>
#include <unistd.h>

static pid_t fork_with(pid_t (*real_fork)(void))
{
    if (!real_fork) {
        errno = ENOSYS;
        return -1;
    }
    if (!probe_is_recording())
        return real_fork();

    launch_real_execve();

    struct record_process parent = recorder_origin().self;
    int64_t begun_ns = sys_now_ns();
    pid_t child = real_fork();
    if (child == 0 && probe_is_recording())
        recorder_note_fork(parent, begun_ns);
    return child;
}

EXPORT pid_t fork(void)
{
    return fork_with(NEXT(fork));
}

pid_t _Fork(void);
EXPORT_SINCE(_Fork, "2.34");
EXPORT __typeof__(_Fork) probe__Fork;
EXPORT pid_t probe__Fork(void)
{
    return fork_with(NEXT(_Fork));
}

EXPORT int clone(int (*function)(void *), void *stack, int flags, void *argument, ...)
{
    va_list rest;

    va_start(rest, argument);
    pid_t *parent_tid = va_arg(rest, pid_t *);
    void *tls = va_arg(rest, void *);
    pid_t *child_tid = va_arg(rest, pid_t *);
    va_end(rest);

    bool recording = !(flags & CLONE_THREAD) && probe_is_recording();
    int64_t begun_ns = recording ? sys_now_ns() : 0;
    int child = NEXT(clone)(function, stack, flags, argument, parent_tid, tls, child_tid);
    /* In a new pid namespace the child goes by another pid, and reports itself. */
    if (recording && child > 0 && !(flags & CLONE_NEWPID) && probe_is_recording())
        recorder_note_spawn(child, begun_ns, NULL);
    return child;
}
