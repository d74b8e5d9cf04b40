/* The probe's constructor: joins the build that this process is in, or starts one. */
#include "preload/probe/ending.h"
#include "preload/probe/files.h"
#include "preload/probe/job_settings.h"
#include "preload/probe/outlived.h"
#include "preload/probe/profiling.h"
#include "preload/probe/recorder.h"
#include "preload/probe/root.h"
#include "preload/probe/state.h"
#include "preload/probe/symbols.h"
#include "preload/probe/time_file.h"
#include "shared/signal_safe/chars.h"
#include "shared/signal_safe/measure.h"
#include "shared/signal_safe/shims.h"
#include "shared/signal_safe/stand_in.h"
#include "shared/signal_safe/sys.h"
#include "shared/signal_safe/variables.h"

#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#define TICKET_PREFIX TICKET_VARIABLE "="
#define LOW_PID_LIMIT 300

enum {
    LIBRARY_PATH_SIZE = 1024,
    TICKET_VARIABLE_SIZE = sizeof TICKET_PREFIX + TICKET_MAX_SIZE,
};

/* The library's path, and the ticket straight after it. As a common symbol it is linked last, so
 * the part that is used shares one page with all other variables. Each page costs a fault in every
 * program, and a copy in every fork. */
char probe_texts[LIBRARY_PATH_SIZE + TICKET_VARIABLE_SIZE] __attribute__((common));
struct probe_state probe;
static struct fingerprints secrets;

/* gcc's shared ASan runtime stops a program in which another library was loaded before it. */
EXPORT const char *__asan_default_options(void);
EXPORT const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}

/* The length of the path up to the probe's real folder, if it leads through PROBE_ABI_FOLDER. */
static size_t length_before_abi_folder(const char *path)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        if (chars_after(slash + 1, PROBE_ABI_FOLDER))
            return (size_t)(slash + 1 - path);
    return 0;
}

static bool find_own_path(void)
{
    const char *path = symbols_own_path();
    struct chars out = chars_in(probe_texts, LIBRARY_PATH_SIZE);

    if (!path)
        return false;
    if (*path != '/') {
        if (SYS(getcwd, out.text, out.capacity) <= 0)
            return false;
        out.length = strlen(out.text);
        chars_add(&out, "/");
    }

    size_t folder_length = length_before_abi_folder(path);
    chars_append(&out, path, folder_length);
    chars_add(&out, folder_length ? PROBE_FILE_NAME : path);
    probe.preload.library = probe.library = out.text;
    probe.ticket_variable = out.text + out.length + 1;
    return !out.overflowed;
}

/* Asking /proc is a tenth of all that the probe costs. In another pid namespace the root's session
 * has no number, and one begun there has a low number. */
static uint32_t find_pid_space(void)
{
    int32_t session = probe.ticket.root_session;

    return session > LOW_PID_LIMIT && SYS(getsid, 0) == session ? probe.ticket.root_pid_space
                                                                : measure_pid_space(MEASURE_SELF);
}

static void identify_self(void)
{
    uint32_t pid_space = find_pid_space();

    probe.origin = (struct record_origin){
        .self = {sys_getpid(), pid_space},
        .parent = {(int32_t)SYS(getppid), pid_space},
    };
}

/* Returns a copy, as programs overwrite their environment; NULL if it is too long. */
static const char *keep_ticket(const char *ticket)
{
    struct chars variable = chars_in(probe.ticket_variable, TICKET_VARIABLE_SIZE);

    chars_add(&variable, TICKET_PREFIX);
    chars_add(&variable, ticket);
    return variable.overflowed ? NULL : variable.text + strlen(TICKET_PREFIX);
}

/* Returns 0 or -errno. */
static int join_build(const char *ticket, const char *path, char *const *argv)
{
    const char *copy = keep_ticket(ticket);

    if (!copy || !ticket_parse(copy, &probe.ticket))
        return -EINVAL;
    probe.start_ns = sys_now_ns();
    identify_self();

    int64_t cpu_before_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    fingerprints_add_first_environment(&secrets, environ, (const char *)getauxval(AT_EXECFN));
    probe.preload.secrets = &secrets;

    int result = recorder_note_start(path, argv);
    if (result == -ENOENT || result == -EACCES || result == -EROFS)
        return result;
    probe.preload.ticket = copy;
    probe.preload.profile = &probe.ticket.profile;
    job_settings_note(path);
    time_file_look_at(argv);
    files_note_libraries();
    ending_watch();
    probe.start_cost_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_before_ns;
    profiling_start();
    root_start();
    return 0;
}

/* Not by setenv: bash has its own, which must not run before main. */
static void export_ticket(void)
{
    size_t count = 0;

    for (; environ && environ[count]; count++) {
        if (chars_after(environ[count], TICKET_PREFIX)) {
            environ[count] = probe.ticket_variable;
            return;
        }
    }

    char **grown = sys_map((count + 2) * sizeof *environ);
    if (!grown)
        return;
    for (size_t i = 0; i < count; i++)
        grown[i] = environ[i];
    grown[count] = probe.ticket_variable;
    environ = grown;
}

static bool starts_afresh(const char *ticket, const char *path, char *const *argv)
{
    struct ticket fields;

    return root_is_named(path, argv) && child_env_has_probe(&probe.preload, environ) &&
           ticket_parse(ticket, &fields) && outlived_its_build(&fields);
}

static void join_or_begin(const char *ticket, char *const *argv)
{
    const char *path = (const char *)getauxval(AT_EXECFN);
    char new_ticket[TICKET_MAX_SIZE];

    if (!path)
        path = "";
    if (ticket && *ticket && !starts_afresh(ticket, path, argv)) {
        /* With its journal gone that build is over, and this process has outlived it. */
        bool outlived = join_build(ticket, path, argv) == -ENOENT;

        if (!outlived || !child_env_has_probe(&probe.preload, environ))
            return;
    }
    if (!root_begin(path, argv, !ticket || !*ticket, new_ticket) || !keep_ticket(new_ticket))
        return;
    export_ticket();
    profiling_restart_root(path, argv, new_ticket);
    join_build(new_ticket, path, argv);
}

/* Only glibc passes these arguments. */
__attribute__((constructor)) static void start_probe(int argc, char **argv)
{
    int saved_errno = errno;
    bool has_arguments = symbols_libc_is_glibc();
    const char *ticket = chars_find_variable(environ, TICKET_HIDDEN_VARIABLE "=");

    if (ticket) {
        ticket = fingerprints_parse(&secrets, ticket);
        /* An earlier constructor may have moved `environ`; Go reads the kernel's array. */
        if (has_arguments)
            child_env_hide(argv + argc + 1, true);
        child_env_hide(environ, false);
    } else {
        ticket = chars_find_variable(environ, TICKET_PREFIX);
    }
    /* A privileged program must not write where its caller's environment says. */
    if (find_own_path() && !getauxval(AT_SECURE)) {
        bool is_stand_in = has_arguments && argc > 0 && strcmp(*argv, STAND_IN_NAME) == 0;

        shims_leave_path(environ);
        if (!variables_disable_tracing(environ) && !is_stand_in)
            join_or_begin(ticket, has_arguments ? argv : NULL);
        probe.started = true;
    }
    errno = saved_errno;
}
