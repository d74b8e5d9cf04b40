/* The wait family. The kernel's totals for a child are given out once, to whoever reaps it, so
 * every form asks for them. */
#include "preload/probe/recorder.h"
#include "preload/probe/root.h"
#include "preload/probe/state.h"
#include "preload/probe/symbols.h"
#include "shared/bare/sys.h"

#include <sys/wait.h>

#define WAITPID_OPTIONS (WNOHANG | WUNTRACED | WCONTINUED | __WNOTHREAD | __WALL | (int)__WCLONE)

static pid_t wait_and_record(pid_t pid, int *status, int options, struct rusage *rusage)
{
    int own_status = 0;
    struct rusage own_rusage;

    status = status ? status : &own_status;
    rusage = rusage ? rusage : &own_rusage;
    root_before_wait();

    pid_t child = NEXT(wait4)(pid, status, options, rusage);
    if (child > 0 && (WIFEXITED(*status) || WIFSIGNALED(*status)) && probe_is_recording())
        recorder_note_wait(child, *status, options, rusage);
    return child;
}

/* wait and waitpid are cancellation points. wait4 is not one in musl or before glibc 2.31, so the
 * blocking is left to waitid, which is one everywhere. */
static pid_t wait_cancellably(pid_t pid, int *status, int options)
{
    int saved_errno = errno;
    idtype_t type = pid > 0 ? P_PID : pid == -1 ? P_ALL : P_PGID;
    id_t id = pid == 0 ? (id_t)SYS(getpgid, 0) : pid > 0 ? (id_t)pid : -(id_t)pid;

    for (;;) {
        siginfo_t info;

        root_before_wait();
        if (NEXT(waitid)(type, id, &info, options | WEXITED | WNOWAIT) != 0) {
            if (errno == EINTR)
                return -1;
            errno = saved_errno; /* any other error is for wait4 to find and name */
            return wait_and_record(pid, status, options, NULL);
        }

        pid_t child = wait_and_record(pid, status, options | WNOHANG, NULL);
        if (child != 0 || (options & WNOHANG))
            return child;
    }
}

EXPORT pid_t wait(int *status)
{
    return probe_is_recording() ? wait_cancellably(-1, status, 0) : NEXT(wait)(status);
}

EXPORT pid_t waitpid(pid_t pid, int *status, int options)
{
    return probe_is_recording() && !(options & ~WAITPID_OPTIONS)
               ? wait_cancellably(pid, status, options)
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

/* Only the system call gives totals. So libc's function does the blocking and leaves the child as
 * it is, and the system call then collects it, unless another thread was quicker. */
EXPORT int waitid(idtype_t type, id_t id, siginfo_t *info, int options)
{
    siginfo_t own_info;
    struct rusage rusage = {0};

    if (!probe_is_recording() || (options & WNOWAIT))
        return NEXT(waitid)(type, id, info, options);
    info = info ? info : &own_info;
    root_before_wait();
    do {
        if (NEXT(waitid)(type, id, info, options | WNOWAIT) != 0)
            return -1;
        if (info->si_pid == 0)
            return 0;
    } while (SYS(waitid, P_PID, info->si_pid, info, options | WNOHANG, &rusage) != 0 ||
             info->si_pid == 0);
    if (probe_is_recording())
        record_if_ended(info, options, &rusage);
    return 0;
}
