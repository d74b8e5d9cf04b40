#include "preload/probe/ending.h"

#include "preload/probe/profiling.h"
#include "preload/probe/recorder.h"
#include "preload/probe/root.h"
#include "preload/probe/state.h"
#include "preload/probe/symbols.h"
#include "shared/signal_safe/sys.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define HARMLESS_SIGNALS                                                           \
    (SYS_SIGNAL_BIT(SIGCHLD) | SYS_SIGNAL_BIT(SIGCONT) | SYS_SIGNAL_BIT(SIGSTOP) | \
     SYS_SIGNAL_BIT(SIGTSTP) | SYS_SIGNAL_BIT(SIGTTIN) | SYS_SIGNAL_BIT(SIGTTOU) | \
     SYS_SIGNAL_BIT(SIGURG) | SYS_SIGNAL_BIT(SIGWINCH))
/* Handlers re-raise these while they are still blocked. Other blocked signals are for sigwait. */
#define RERAISED_SIGNALS                                                           \
    (SYS_SIGNAL_BIT(SIGHUP) | SYS_SIGNAL_BIT(SIGINT) | SYS_SIGNAL_BIT(SIGQUIT) |   \
     SYS_SIGNAL_BIT(SIGTERM) | SYS_SIGNAL_BIT(SIGABRT) | SYS_SIGNAL_BIT(SIGSEGV) | \
     SYS_SIGNAL_BIT(SIGBUS) | SYS_SIGNAL_BIT(SIGPIPE))

int register_quick_exit(void (*handler)(void *unused, int code), void *library);

static void note_end(int status, bool doubtful)
{
    if (!probe_is_recording())
        return;
    profiling_flush();

    int signal = root_signal_that_broke_wait();
    if (signal)
        recorder_note_stop_request(signal);
    recorder_note_exit(status, doubtful);
    root_finish(doubtful);
}

void ending_note_exit(int code)
{
    note_end(W_EXITCODE(code & 0xff, 0), false);
}

static void at_exit(int code, void *unused)
{
    (void)unused;
    ending_note_exit(code);
}

static void at_quick(void *unused, int code)
{
    at_exit(code, unused);
}

/* Unlike a destructor, these are told the exit code. Being registered before main, they run after
 * the program's own handlers and every destructor. */
void ending_watch(void)
{
    if (!symbols_libc_is_glibc())
        return;
    NEXT(on_exit)(at_exit, NULL);
    NEXT_AS(register_quick_exit, "__cxa_at_quick_exit", NULL)(at_quick, NULL);
}

__attribute__((destructor)) static void at_musl_exit(void)
{
    if (!symbols_libc_is_glibc())
        note_end(-1, false);
}

EXPORT void _exit(int code)
{
    ending_note_exit(code);
    NEXT(_exit)(code);
    __builtin_unreachable();
}

EXPORT void _Exit(int code)
{
    ending_note_exit(code);
    NEXT(_Exit)(code);
    __builtin_unreachable();
}

static bool can_kill(int signal)
{
    return probe_is_recording() && signal > 0 && signal <= 64 &&
           !(HARMLESS_SIGNALS & SYS_SIGNAL_BIT(signal));
}

static void before_signal_to_self(int signal)
{
    uint64_t blocked = sys_blocked_signals() & SYS_SIGNAL_BIT(signal);

    if (sys_signal_handler(signal) != (uintptr_t)SIG_DFL || (blocked & ~RERAISED_SIGNALS))
        return;
    /* The first process of a pid namespace is spared its own signals. */
    note_end(W_EXITCODE(0, signal), blocked || sys_getpid() == 1);
}

EXPORT int kill(pid_t pid, int signal)
{
    if (can_kill(signal)) {
        if (pid == 0 || pid == sys_getpid() || (pid < -1 && pid == -SYS(getpgid, 0)))
            before_signal_to_self(signal);
        else if (pid > 0)
            recorder_note_victim(pid);
    }
    return NEXT(kill)(pid, signal);
}

EXPORT int raise(int signal)
{
    if (can_kill(signal))
        before_signal_to_self(signal);
    return NEXT(raise)(signal);
}
