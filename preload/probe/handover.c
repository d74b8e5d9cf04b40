#include "preload/probe/handover.h"

#include "preload/probe/outlived.h"
#include "preload/probe/profiling.h"
#include "preload/probe/root.h"
#include "preload/probe/state.h"
#include "shared/signal_safe/chars.h"
#include "shared/signal_safe/roots.h"
#include "shared/signal_safe/stand_in.h"
#include "shared/signal_safe/sys.h"
#include "shared/signal_safe/variables.h"

#include <string.h>
#include <unistd.h>

#define PROGRAM_FROM_PROBE "../bin/proctrace"
#define NEEDED_MEMORY (256 * MIB)

enum {
    NEEDED_DESCRIPTORS = 32,
    MAX_ARGUMENTS = 4096 /* they are copied on the caller's stack */
};

static bool allows(int resource, rlim_t needed)
{
    struct rlimit limit = {0};

    SYS(prlimit64, 0, resource, NULL, &limit);
    return limit.rlim_cur >= needed;
}

/* Once it has taken the command's place there is no way back, and a static command may run under
 * limits in which the stand-in could not even be loaded. */
static bool can_run(const char *program)
{
    return SYS(faccessat, AT_FDCWD, program, X_OK) == 0 && allows(RLIMIT_AS, NEEDED_MEMORY) &&
           allows(RLIMIT_DATA, NEEDED_MEMORY) && allows(RLIMIT_NOFILE, NEEDED_DESCRIPTORS);
}

static bool start_stand_in(const struct launch *launch, const char *mode, const char *path)
{
    char program[strlen(probe.library) + sizeof PROGRAM_FROM_PROBE];
    struct chars out = chars_in(program, sizeof program);
    size_t count = 0;

    chars_append(&out, probe.library, (size_t)(chars_base_name(probe.library) - probe.library));
    chars_add(&out, PROGRAM_FROM_PROBE);
    while (launch->argv && launch->argv[count])
        count++;
    if (count == 0 || count > MAX_ARGUMENTS || !can_run(program) ||
        SYS(faccessat, AT_FDCWD, path, X_OK) != 0)
        return false;

    const char *argv[STAND_IN_WORDS + count + 1];
    struct launch changed = *launch;
    argv[0] = STAND_IN_NAME;
    argv[1] = mode;
    argv[2] = path;
    memcpy(argv + STAND_IN_WORDS, launch->argv, (count + 1) * sizeof *argv);
    changed.path = program;
    changed.argv = (char *const *)argv;
    return launch->call(&changed, launch->environment) == 0;
}

/* NULL if the command is no root, or has a launcher already. */
static const char *choose_mode(const struct launch *launch, const char *path)
{
    const char *given = chars_find_variable(launch->environment, TICKET_VARIABLE "=");
    const char *ticket = given && *given ? given : probe.preload.ticket;
    struct ticket fields;

    if (!launch->spawn && root_is_caller())
        return given && strcmp(given, probe.preload.ticket) == 0 &&
                       !build_has_launcher(&probe.ticket)
                   ? STAND_IN_CONTINUES
                   : NULL;
    if (!roots_choose(path, launch->argv, launch->environment, !ticket))
        return NULL;
    return !ticket || (ticket_parse(ticket, &fields) && outlived_its_build(&fields))
               ? STAND_IN_BEGINS
               : NULL;
}

bool handover_of_launch(const struct launch *launch, const char *path,
                        const struct executable *executable)
{
    if (!roots_need_stand_in(executable) || variables_disable_tracing(launch->environment) ||
        !child_env_has_probe(&probe.preload, launch->environment))
        return false;

    const char *mode = choose_mode(launch, path);
    if (mode && !launch->spawn)
        profiling_flush();
    return mode && start_stand_in(launch, mode, path);
}

static int call_kernel(const struct launch *launch, char *const *environment)
{
    return (int)SYS(execve, launch->path, launch->argv, environment);
}

void handover_of_self(const char *path, char *const *argv)
{
    struct executable executable;

    /* For a script, the arguments are no longer those that it was called with. */
    if (!argv || !argv[0] || strcmp(chars_base_name(argv[0]), chars_base_name(path)) != 0)
        return;
    executable_inspect(AT_FDCWD, path, &executable);
    if (executable.is_go && child_env_has_probe(&probe.preload, environ))
        start_stand_in(&(struct launch){.argv = argv, .environment = environ, .call = call_kernel},
                       STAND_IN_BEGINS, path);
}
