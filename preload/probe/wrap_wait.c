/* The wait family. The kernel's totals for a child are given out once, to whoever reaps it, so
 * every form asks for them. */
#include "preload/probe/make_targets.h"
#include "preload/probe/recorder.h"
#include "preload/probe/root.h"
#include "preload/probe/state.h"
#include "preload/probe/symbols.h"
#include "shared/signal_safe/sys.h"

#include <pthread.h>
#include <sys/wait.h>

/* wait, waitpid and waitid are cancellation points. The calls that give totals are not: wait4 in
 * musl or before glibc 2.31, and the waitid system call. Blocking in libc's waitid and collecting
 * the child afterwards would let a SIGCHLD handler take it in between. So a thread can be cancelled
 * at once while it is in the one call, which is how glibc has long made its own such points. */
static int allow_cancellation(void)
{
    int old_type = PTHREAD_CANCEL_DEFERRED;

    NEXT(pthread_setcanceltype)(PTHREAD_CANCEL_ASYNCHRONOUS, &old_type);
    return old_type;
}

static void restore_cancellation(int type)
{
    NEXT(pthread_setcanceltype)(type, &type);
}

static pid_t finish_wait(pid_t child, const int *status, int options, const struct rusage *rusage)
{
    if (child > 0 && (WIFEXITED(*status) || WIFSIGNALED(*status)) && probe_is_recording()) {
        recorder_note_wait(child, *status, options, rusage);
        make_targets_note_child(child);
    }
    root_after_wait();
    return child;
}

static pid_t wait_and_record(pid_t pid, int *status, int options, struct rusage *rusage)
{
    int own_status = 0;
    struct rusage own_rusage;

    status = status ? status : &own_status;
    rusage = rusage ? rusage : &own_rusage;
    root_before_wait();
    return finish_wait(NEXT(wait4)(pid, status, options, rusage), status, options, rusage);
}

static pid_t wait_cancellably(pid_t pid, int *status, int options)
{
    int own_status = 0;
    struct rusage rusage;

    status = status ? status : &own_status;
    root_before_wait();

    int cancel_type = allow_cancellation();
    pid_t child = NEXT(wait4)(pid, status, options, &rusage);
    restore_cancellation(cancel_type);
    return finish_wait(child, status, options, &rusage);
}

EXPORT pid_t wait(int *status)
{
    return probe_is_recording() ? wait_cancellably(-1, status, 0) : NEXT(wait)(status);
}

EXPORT pid_t waitpid(pid_t pid, int *status, int options)
{
    return probe_is_recording() ? wait_cancellably(pid, status, options)
                                : NEXT(waitpid)(pid, status, options);
}

EXPORT pid_t wait3(int *status, int options, struct rusage *rusage)
{
    return probe_is_recording() ? wait_and_record(-1, status, options, rusage)
                                : NEXT(wait3)(status, options, rusage);
}

EXPORT pid_t wait4(pid_t pid, int *status, int options, struct rusage *rusage)
{
    return probe_is_recording() ? wait_and_record(pid, status, options, rusage)
                                : NEXT(wait4)(pid, status, options, rusage);
}

static void record_if_ended(const siginfo_t *info, int options, const struct rusage *rusage)
{
    if (info->si_code == CLD_EXITED)
        recorder_note_wait(info->si_pid, W_EXITCODE(info->si_status, 0), options, rusage);
    else if (info->si_code == CLD_KILLED || info->si_code == CLD_DUMPED)
        recorder_note_wait(info->si_pid, W_EXITCODE(0, info->si_status), options, rusage);
}

EXPORT int waitid(idtype_t type, id_t id, siginfo_t *info, int options)
{
    siginfo_t own_info = {0};
    struct rusage rusage = {0};

    if (!probe_is_recording() || (options & WNOWAIT))
        return NEXT(waitid)(type, id, info, options);
    info = info ? info : &own_info;
    root_before_wait();

    int cancel_type = allow_cancellation();
    long result = SYS(waitid, type, id, info, options, &rusage);
    restore_cancellation(cancel_type);
    if (result >= 0 && probe_is_recording())
        record_if_ended(info, options, &rusage);
    root_after_wait();
    if (result < 0) {
        errno = (int)-result;
        return -1;
    }
    return 0;
}
