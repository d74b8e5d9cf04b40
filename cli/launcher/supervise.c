#include "cli/launcher/supervise.h"

#include "cli/launcher/descriptors.h"
#include "shared/base/clock.h"
#include "shared/base/stop_signals.h"
#include "shared/journal/lock.h"
#include "shared/journal/reader.h"
#include "shared/sampling/sampling.h"
#include "shared/signal_safe/executable.h"
#include "shared/signal_safe/measure.h"
#include "shared/signal_safe/sys.h"

#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long a new root is given to start its thread, and the longest time between checks. */
#define FIRST_CHECK_NS (10 * NS_PER_MS)
#define MAX_CHECK_GAP_NS NS_PER_S

struct supervisor {
    pid_t command;
    const struct ticket *ticket;
    int journal_fd;
    const struct witness *witness;
    int64_t started_ns, checked_ns;
    bool is_sampling;
    bool asked_to_stop; /* from the terminal, since the last SIGCONT */
    struct sampling sampling;
};

static void set_sampling(struct supervisor *supervisor, bool wanted)
{
    if (wanted && !supervisor->is_sampling) {
        sampling_open(&supervisor->sampling, supervisor->ticket, supervisor->journal_fd,
                      clock_ns(CLOCK_THREAD_CPUTIME_ID));
        sampling_overlook(&supervisor->sampling, supervisor->witness->pid);
    } else if (!wanted && supervisor->is_sampling) {
        sampling_close(&supervisor->sampling);
    }
    supervisor->is_sampling = wanted;
}

/* Returns the time of the next call. */
static int64_t sample_if_needed(struct supervisor *supervisor)
{
    int64_t now_ns = sys_now_ns(), age_ns = now_ns - supervisor->started_ns;

    if (now_ns - supervisor->checked_ns >= FIRST_CHECK_NS) {
        set_sampling(supervisor, !journal_is_locked(supervisor->journal_fd, LOCK_OF_SAMPLER));
        supervisor->checked_ns = now_ns;
    }
    if (supervisor->is_sampling)
        return sampling_step(&supervisor->sampling);

    /* A root that gives its thread up mostly does so early. */
    return now_ns + MIN_OF(FIRST_CHECK_NS + age_ns / 4, MAX_CHECK_GAP_NS);
}

static bool is_terminal_stop(int signal)
{
    return signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU;
}

static void raise_unblocked(int signal)
{
    sigset_t only;

    sigemptyset(&only);
    sigaddset(&only, signal);
    sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    kill(getpid(), signal);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    sigprocmask(SIG_BLOCK, &only, NULL);
}

/* If so the root inherited that, as under nohup. */
static bool is_ignored(int signal)
{
    return sys_signal_handler(signal) == (uintptr_t)SIG_IGN;
}

static void pass_on(struct supervisor *supervisor, const siginfo_t *info)
{
    pid_t root = supervisor->command;
    int signal = info->si_signo;
    bool to_group = witness_got(supervisor->witness, signal);
    /* Our own writes raise SIGPIPE and SIGXFSZ. A root that signals its parent does not mean
     * itself. */
    bool from_within = info->si_code <= 0 && (info->si_pid == getpid() || info->si_pid == root);

    if (is_terminal_stop(signal) || signal == SIGCONT)
        supervisor->asked_to_stop = signal != SIGCONT;
    if (!from_within && signal_asks_to_stop(signal) && !is_ignored(signal))
        session_record(supervisor->journal_fd, RECORD_STOP_REQUEST,
                       &(struct record_stop_request){signal}, sizeof(struct record_stop_request));
    if (!from_within && !(to_group && getpgid(root) == getpgrp()))
        kill(root, signal);
}

static void record_end(const struct supervisor *supervisor, int status, const struct rusage *rusage)
{
    struct record_wait body = {
        .child_pid = supervisor->command,
        .status = status,
        .total = measure_from_rusage(rusage),
    };

    session_record(supervisor->journal_fd, RECORD_WAIT, &body, sizeof body);
}

/* True once the root has ended. The shell must see us stop when the root does, but a SIGSTOP from
 * elsewhere will be undone for the root alone. */
static bool check_root(struct supervisor *supervisor, int *status)
{
    /* As a container's first process we inherit the build's orphans, and must reap them. */
    pid_t root = supervisor->command, awaited = getpid() == 1 ? -1 : root;
    struct rusage rusage;

    for (pid_t child; (child = wait4(awaited, status, WNOHANG | WUNTRACED, &rusage)) > 0;) {
        if (child != root)
            continue;
        if (!WIFSTOPPED(*status)) {
            record_end(supervisor, *status, &rusage);
            return true;
        }
        if (is_terminal_stop(WSTOPSIG(*status)) || supervisor->asked_to_stop)
            raise_unblocked(WSTOPSIG(*status));
    }
    return false;
}

static bool has_a_sample(int journal_fd)
{
    struct journal_reader reader;
    struct record record;
    bool found = false;

    journal_reader_init(&reader, journal_fd);
    while (!found && journal_reader_next(&reader, &record))
        found = record.header.type == RECORD_SAMPLE;
    journal_reader_free(&reader);
    return found;
}

/* A root that has no thread to start may have children at once. */
static int64_t first_check_ns(pid_t command)
{
    char path[32];
    struct executable executable;

    snprintf(path, sizeof path, "/proc/%d/exe", command);
    executable_inspect(AT_FDCWD, path, &executable);
    return executable_can_preload(&executable) ? FIRST_CHECK_NS : 0;
}

static void close_descriptors(const struct session *session, const struct witness *witness)
{
    const char *output = session->settings.output ? session->settings.output : "";

    /* An output such as /dev/stdout is one of the descriptors. */
    if (strncmp(output, "/dev/", 5) != 0 && strncmp(output, "/proc/", 6) != 0)
        descriptors_close_others((int[]){STDERR_FILENO, session->fd, witness->socket}, 3);
}

int supervise_command(pid_t command, const struct ticket *ticket, const struct session *session,
                      const struct witness *witness)
{
    int journal_fd = session->fd;
    struct supervisor supervisor = {command, ticket, journal_fd, witness,
                                    .started_ns = sys_now_ns()};
    int64_t deadline_ns = supervisor.started_ns + first_check_ns(command);
    sigset_t all;
    int status = 0;

    close_descriptors(session, witness);
    sigfillset(&all);
    for (bool ended = false; !ended;) {
        struct timespec timeout = clock_timespec(MAX_OF(deadline_ns - sys_now_ns(), 0));
        siginfo_t info;
        int signal = sigtimedwait(&all, &info, &timeout);

        if (signal == SIGCHLD)
            ended = check_root(&supervisor, &status);
        else if (signal > 0)
            pass_on(&supervisor, &info);
        else
            deadline_ns = sample_if_needed(&supervisor);
    }
    /* A thread that was killed with the root took no last sample, which would show an OOM kill. */
    set_sampling(&supervisor,
                 supervisor.is_sampling || WIFSIGNALED(status) || !has_a_sample(journal_fd));
    if (supervisor.is_sampling)
        sampling_conclude(&supervisor.sampling);
    set_sampling(&supervisor, false);
    return status;
}

int supervise_end_like(int status)
{
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    /* The root has dumped its core. Ours would take its place. */
    prctl(PR_SET_DUMPABLE, 0);
    raise_unblocked(WTERMSIG(status));
    return 128 + WTERMSIG(status);
}
