#include "cli/launcher/stand_in.h"

#include "cli/launcher/descriptors.h"
#include "cli/launcher/root.h"
#include "cli/launcher/supervise.h"
#include "cli/support/install.h"
#include "cli/support/message.h"
#include "shared/base/memory.h"
#include "shared/base/path.h"
#include "shared/journal/lock.h"
#include "shared/session/automatic_session.h"
#include "shared/session/leftovers.h"
#include "shared/session/log.h"
#include "shared/session/logged_finish.h"
#include "shared/signal_safe/child_env.h"
#include "shared/signal_safe/measure.h"
#include "shared/signal_safe/shims.h"
#include "shared/signal_safe/stand_in.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

struct stand_in {
    struct root_launch launch;
    struct automatic_session automatic;
    struct ticket ticket;
    struct inherited_signals signals;
    struct witness witness;
    char probe[PATH_MAX];
};

static int exec_or_complain(const char *path, char *const *argv,
                            const struct inherited_signals *signals)
{
    struct error err = {""};
    int status = root_exec_untraced(path, argv, signals, &err);

    message_print("%s", err.message);
    return status;
}

/* With the probe, the command would only be handed over again. */
static int run_untraced(const struct stand_in *stand_in)
{
    char *list = install_preload_list("");

    if (*list)
        setenv("LD_PRELOAD", list, true);
    else
        unsetenv("LD_PRELOAD");
    free(list);
    return exec_or_complain(stand_in->launch.path, stand_in->launch.argv, &stand_in->signals);
}

static bool create_session(struct stand_in *stand_in)
{
    char *stacks_path =
        mem_printf("%.*s" STACKS_LIBRARY, (int)(path_base(stand_in->probe) - stand_in->probe),
                   stand_in->probe);
    bool created = automatic_session_create(&stand_in->automatic, path_base(stand_in->launch.path),
                                            stacks_path);
    char program[PATH_MAX];
    struct error err;

    free(stacks_path);
    if (created && install_find_program(program, &err))
        leftovers_start_recovery(&stand_in->automatic.session, program);
    return created;
}

/* This process stays the root, and the command becomes its child. */
static bool continue_session(struct stand_in *stand_in)
{
    struct session *session = &stand_in->automatic.session;
    const char *ticket = stand_in->launch.ticket = getenv(TICKET_VARIABLE);

    log_init();
    if (!ticket || !ticket_parse(ticket, &stand_in->ticket))
        return false;
    snprintf(session->journal, sizeof session->journal, "%s", stand_in->ticket.journal);
    session->settings.profile = stand_in->ticket.profile;
    session->fd = open(session->journal, O_RDWR | O_APPEND | O_CLOEXEC);
    return session->fd >= 0;
}

static void record_own_end(int journal_fd, int status)
{
    struct record_exit body = {
        .status = status,
        .snapshot = {measure_usage(RUSAGE_SELF), measure_usage(RUSAGE_CHILDREN), UNMEASURED,
                     UNMEASURED},
    };

    session_record(journal_fd, RECORD_EXIT, &body, sizeof body);
}

static int run_traced(struct stand_in *stand_in)
{
    const struct session *session = &stand_in->automatic.session;
    bool continues = stand_in->launch.ticket;
    struct error err = {""};
    struct ticket of_command;
    int status;

    journal_lock(session->fd, LOCK_OF_LAUNCHER, false);
    witness_start(&stand_in->witness);
    if (root_start(&stand_in->launch, &of_command, &status, &err) != ROOT_TRACED) {
        witness_stop(&stand_in->witness);
        if (!continues)
            automatic_session_abandon(&stand_in->automatic, &err);
        return run_untraced(stand_in);
    }
    if (!continues)
        automatic_session_announce(&stand_in->automatic);
    status = supervise_command(of_command.root_pid, continues ? &stand_in->ticket : &of_command,
                               session, &stand_in->witness);
    witness_dismiss(&stand_in->witness);
    if (continues)
        record_own_end(session->fd, status);
    finish_and_log(session->journal, session->fd, false);
    witness_stop(&stand_in->witness);
    return supervise_end_like(status);
}

static int stand_in_for(const char *mode, const char *path, char *const *argv)
{
    static struct stand_in stand_in;
    struct error err;

    stand_in.launch = (struct root_launch){
        argv, &stand_in.automatic.session, stand_in.probe, &stand_in.signals, &stand_in.witness,
        /* Without a slash it would be looked for in PATH. */
        .path = strchr(path, '/') ? path : mem_printf("./%s", path)};
    descriptors_reserve_standard();
    root_hold_signals(&stand_in.signals);

    bool is_ready = install_find_probe(stand_in.probe, &err) &&
                    (strcmp(mode, STAND_IN_CONTINUES) == 0 ? continue_session(&stand_in)
                                                           : create_session(&stand_in));
    return is_ready ? run_traced(&stand_in) : run_untraced(&stand_in);
}

/* It only runs the real tool. Its probe sees that exec, as any other parent's would. */
static int run_as_shim(const char *shim, char **argv)
{
    char storage[PATH_MAX];
    const char *by_shell = getenv("_");
    struct inherited_signals signals;

    shims_leave_path(environ);

    const char *path = executable_search(path_base(shim), getenv("PATH"), storage, sizeof storage);
    if (by_shell && shims_hold(by_shell))
        setenv("_", path, true);
    if (shims_hold(argv[0]))
        argv[0] = (char *)path;
    root_hold_signals(&signals);
    if (!shims_hold(path))
        return exec_or_complain(path, argv, &signals);
    message_print("%s: command not found", path_base(shim));
    return STATUS_NOT_FOUND;
}

bool stand_in_run(int argc, char **argv, int *status)
{
    const char *executed = (const char *)getauxval(AT_EXECFN);

    if (argc > STAND_IN_WORDS && strcmp(argv[0], STAND_IN_NAME) == 0)
        *status = stand_in_for(argv[1], argv[2], argv + STAND_IN_WORDS);
    else if (argc > 0 && executed && shims_hold(executed))
        *status = run_as_shim(executed, argv);
    else
        return false;
    return true;
}
