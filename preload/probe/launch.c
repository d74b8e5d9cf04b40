#include "preload/probe/launch.h"

#include "preload/probe/handover.h"
#include "preload/probe/profiling.h"
#include "preload/probe/recorder.h"
#include "preload/probe/state.h"
#include "preload/probe/symbols.h"
#include "shared/signal_safe/bell.h"
#include "shared/signal_safe/chars.h"
#include "shared/signal_safe/roots.h"
#include "shared/signal_safe/sys.h"
#include "shared/signal_safe/time_flags.h"
#include "shared/signal_safe/variables.h"

#include <limits.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_STACK_STORAGE = 2048
};

/* glibc has it from 2.39 on, as it has pidfd_spawn. */
pid_t pidfd_getpid(int fd);

/* 0 if unknown, in which case the child can still report itself. */
static pid_t pid_of_child(const struct launch *launch)
{
    if (!launch->gives_pidfd)
        return *launch->child;

    int saved_errno = errno;
    pid_t pid = NEXT(pidfd_getpid) ? NEXT(pidfd_getpid)(*launch->child) : 0;
    errno = saved_errno;
    /* The answer is from /proc, which may be that of another pid namespace. */
    return SYS(waitid, P_PID, pid, NULL, WEXITED | WNOHANG | WNOWAIT) == 0 ? pid : 0;
}

static int call_and_record(const struct launch *launch, const struct command_line *command,
                           bool may_succeed)
{
    bool recording = probe_is_recording();
    int64_t begun_ns = recording && launch->spawn ? sys_now_ns() : 0;
    /* Some programs try execve on every folder of PATH, which would fill the journal. */
    bool announced = recording && !launch->spawn && may_succeed;

    if (announced) {
        profiling_flush();
        recorder_note_exec(command);
    }

    int result = launch->call(launch, command->environment);
    /* What we added must not be what makes it too long. */
    if (command->environment != launch->environment && (launch->spawn ? result : errno) == E2BIG)
        result = launch->call(launch, launch->environment);
    if (announced)
        recorder_note_exec_failed();

    pid_t child = recording && launch->spawn && result == 0 ? pid_of_child(launch) : 0;
    if (child)
        recorder_note_spawn(child, begun_ns, command);
    return result;
}

/* Memory for an environment too large for a small stack; NULL to use the stack all the same, as a
 * vfork child must: if its exec succeeds, it can release nothing. */
static char **map_storage(const struct launch *launch, size_t size)
{
    if (size <= MAX_STACK_STORAGE || probe.preload.confined ||
        (!launch->spawn && sys_getpid() != probe.origin.self.pid))
        return NULL;
    return sys_map(size);
}

static int launch_inspected(const struct launch *launch, const char *path,
                            const struct executable *executable)
{
    struct child_env plan;

    child_env_plan(&plan, &probe.preload, executable, launch->argv, launch->environment);

    size_t size = plan.slot_count * sizeof(char *) + plan.text_size;
    char **mapped = map_storage(launch, size);
    char *on_stack[mapped ? 1 : size / sizeof(char *) + 1];
    char **slots = mapped ? mapped : on_stack;
    struct command_line command = {
        .path = path,
        .argv = launch->argv,
        .environment = child_env_apply(&plan, slots, (char *)(slots + plan.slot_count)),
        .silent = !plan.reports,
    };
    int result = call_and_record(launch, &command, executable->kind != EXECUTABLE_MISSING);

    if (mapped)
        SYS(munmap, mapped, size);
    return result;
}

static int launch_by_descriptor(const struct launch *launch)
{
    char link[48], path[PATH_MAX] = "";
    struct chars out = chars_in(link, sizeof link);
    struct executable executable;

    chars_add(&out, "/proc/self/fd/");
    chars_add_number(&out, (unsigned)launch->dir_fd);
    SYS(readlinkat, AT_FDCWD, link, path, sizeof path - 1);
    executable_inspect(launch->dir_fd, launch->path, &executable);
    if (executable.kind != EXECUTABLE_MISSING && *launch->path) {
        out = (struct chars){.text = path, .capacity = sizeof path, .length = strlen(path)};
        chars_add(&out, "/");
        chars_add(&out, launch->path);
    }
    return launch_inspected(launch, path, &executable);
}

/* A silent build tool may start children long before the next sample would find it. */
static void alert_sampler(void)
{
    void *bell = bell_open(probe.ticket.journal);

    bell_ring(bell);
    bell_close(bell);
}

/* Only a program that has the probe would keep the file out of the user's folders. Inlined, its
 * plan would take room on every exec's stack, which may be a signal's small one. */
__attribute__((noinline)) static bool will_report(const struct launch *launch,
                                                  const struct executable *executable)
{
    struct child_env plan;

    child_env_plan(&plan, &probe.preload, executable, launch->argv, launch->environment);
    return plan.reports && executable->kind == EXECUTABLE_GLIBC &&
           !variables_disable_tracing(launch->environment);
}

static int launch_timed(const struct launch *launch, const char *path,
                        const struct executable *executable, size_t word_count)
{
    char *words[word_count + TIME_FLAGS_COUNT + 1];
    struct launch timed = *launch;

    time_flags_add(launch->argv, word_count, words);
    timed.argv = words;
    return launch_inspected(&timed, path, executable);
}

static int launch_by_path(const struct launch *launch, const char *path)
{
    struct executable executable;

    executable_inspect(AT_FDCWD, path, &executable);
    if (handover_of_launch(launch, path, &executable))
        return 0;
    if (probe_is_recording() && roots_need_stand_in(&executable) &&
        roots_choose(path, launch->argv, launch->environment, false))
        alert_sampler();

    size_t word_count = probe_is_recording() && probe.ticket.flags & TICKET_COMPILER_TRACES
                            ? time_flags_wanted(path, launch->argv)
                            : 0;
    if (word_count > 0 && will_report(launch, &executable))
        return launch_timed(launch, path, &executable, word_count);
    return launch_inspected(launch, path, &executable);
}

static int launch_by_search(const struct launch *launch)
{
    const char *folders = chars_find_variable(environ, "PATH=");
    size_t longest = (folders ? strlen(folders) : 0) + strlen(launch->path) + sizeof "/usr/bin/";
    char storage[MIN_OF(longest, PATH_MAX)];
    const char *path = executable_search(launch->path, folders, storage, sizeof storage);

    if (!strchr(path, '/'))
        return launch_inspected(launch, path, &(struct executable){.kind = EXECUTABLE_MISSING});
    return launch_by_path(launch, path);
}

int launch_program(const struct launch *launch)
{
    if (!probe.started || !launch->path ||
        (!probe.preload.ticket && !child_env_has_probe(&probe.preload, launch->environment)))
        return launch->call(launch, launch->environment);
    if (probe.preload.confined)
        return launch_inspected(launch, "", &(struct executable){.kind = EXECUTABLE_UNKNOWN});
    if (launch->search)
        return launch_by_search(launch);
    if (launch->dir_fd == AT_FDCWD || *launch->path == '/')
        return launch_by_path(launch, launch->path);
    return launch_by_descriptor(launch);
}
