#include "cli/launcher/root.h"

#include "cli/support/install.h"
#include "shared/base/memory.h"
#include "shared/base/path.h"
#include "shared/signal_safe/child_env.h"
#include "shared/signal_safe/draft.h"
#include "shared/signal_safe/measure.h"
#include "shared/signal_safe/seal.h"
#include "shared/signal_safe/sys.h"
#include "shared/signal_safe/time_flags.h"

#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* What the child tells the launcher, through a pipe that a successful exec closes. */
struct failure {
    enum root_outcome outcome;
    int status;
    struct error err;
};

void root_hold_signals(struct inherited_signals *signals)
{
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &signals->mask);
    /* Were it ignored, the kernel would throw the root's status away. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &signals->child_action);
}

static int exec_command(const char *path, char *const *argv, char *const *environment,
                        const struct inherited_signals *signals, struct error *err)
{
    sigaction(SIGCHLD, &signals->child_action, NULL);
    sigprocmask(SIG_SETMASK, &signals->mask, NULL);
    execvpe(path, argv, environment);
    if (errno == ENOENT && !strchr(path, '/'))
        error_set(err, "%s: command not found", path);
    else
        error_from_errno(err, "cannot run '%s'", path);
    return errno == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}

int root_exec_untraced(const char *path, char *const *argv, const struct inherited_signals *signals,
                       struct error *err)
{
    return exec_command(path, argv, environ, signals, err);
}

static void record_exec(const struct root_launch *launch, const char *path, char *const *argv,
                        bool silent)
{
    struct record_origin origin = session_origin();
    struct record_launch body = {
        .begun_ns = sys_now_ns(),
        .silent = silent,
        .snapshot = {measure_usage(RUSAGE_SELF), .peak_bytes = UNMEASURED, .wait_us = UNMEASURED},
    };
    struct draft draft;

    draft_begin(&draft, RECORD_EXEC, &origin, &body, sizeof body);
    draft_mask(&draft, draft_add_command(&draft, path, argv), environ);
    draft_send(&draft, launch->session->fd);
}

static char *const *with_time_flags(const struct root_launch *launch, const char *path)
{
    static char *words[TIME_FLAGS_MAX_WORDS + TIME_FLAGS_COUNT + 1];
    size_t count = launch->session->settings.ticket_flags & TICKET_COMPILER_TRACES
                       ? time_flags_wanted(path, launch->argv)
                       : 0;

    if (count == 0)
        return launch->argv;
    time_flags_add(launch->argv, count, words);
    return words;
}

static int exec_traced(const struct root_launch *launch, const char *ticket, struct error *err)
{
    char storage[PATH_MAX], *list = install_preload_list(launch->probe);
    const char *name = launch->path ? launch->path : launch->argv[0];
    const char *path = executable_search(name, getenv("PATH"), storage, sizeof storage);
    struct preload preload = {
        .library = launch->probe, .ticket = ticket, .profile = &launch->session->settings.profile};
    struct executable executable;
    struct child_env plan;

    setenv("LD_PRELOAD", list, true);
    setenv(TICKET_VARIABLE, ticket, true);
    free(list);
    executable_inspect(AT_FDCWD, path, &executable);
    child_env_plan(&plan, &preload, &executable, launch->argv, environ);

    char *const *argv = plan.reports && executable.kind == EXECUTABLE_GLIBC
                            ? with_time_flags(launch, path)
                            : launch->argv;
    record_exec(launch, path, argv, !plan.reports);

    char *slots[plan.slot_count], text[plan.text_size];
    return exec_command(name, argv, child_env_apply(&plan, slots, text), launch->signals, err);
}

static bool stacks_are_damaged(const char *probe)
{
    char *path = mem_printf("%.*s" STACKS_LIBRARY, (int)(path_base(probe) - probe), probe);
    bool damaged = seal_is_broken(path);

    free(path);
    return damaged;
}

_Noreturn static void become_root(const struct root_launch *launch, pid_t launcher, int failure_fd)
{
    struct failure failure = {.outcome = ROOT_UNTRACEABLE};
    struct session session = *launch->session;
    struct root_launch fitted = *launch;
    char ticket[TICKET_MAX_SIZE];
    bool loses_stacks =
        ticket_wants_stacks(&session.settings.profile) && stacks_are_damaged(launch->probe);

    if (loses_stacks)
        session.settings.profile = (struct ticket_profile){0};
    fitted.session = &session;
    witness_forget(launch->witness);
    /* Whoever kills the stand-in takes it for the command. */
    if (launch->path && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() != launcher)
        raise(SIGKILL);
    if (launch->ticket || session_begin(&session, ticket, &failure.err)) {
        if (loses_stacks)
            session_warn(session.fd, "no call stacks were sampled: stacks.so" SEAL_COMPLAINT);
        failure.outcome = ROOT_NOT_RUN;
        failure.status =
            exec_traced(&fitted, launch->ticket ? launch->ticket : ticket, &failure.err);
    }
    _exit(write(failure_fd, &failure, sizeof failure) < 0 ? STATUS_CANNOT_RUN : failure.status);
}

enum root_outcome root_start(const struct root_launch *launch, struct ticket *ticket, int *status,
                             struct error *err)
{
    struct failure failure = {.outcome = ROOT_TRACED};
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0) {
        error_from_errno(err, "cannot make a pipe");
        return ROOT_UNTRACEABLE;
    }

    pid_t launcher = getpid(), root = fork();
    if (root == 0)
        become_root(launch, launcher, ends[1]);
    if (root < 0) {
        error_from_errno(&failure.err, "cannot start a process");
        failure.outcome = ROOT_UNTRACEABLE;
    }
    close(ends[1]);
    if (root > 0 && read(ends[0], &failure, sizeof failure) > 0)
        waitpid(root, NULL, 0);
    close(ends[0]);
    *ticket = session_ticket(launch->session,
                             (struct record_process){root, session_origin().self.pid_space});
    *status = failure.status;
    *err = failure.err;
    return failure.outcome;
}
