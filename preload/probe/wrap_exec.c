/* The exec family and posix_spawn. libc's own calls between them bypass the probe, so each public
 * name has a wrapper. Each forwards to the same name where it can, for the sake of other preloads.
 */
#include "preload/probe/files.h"
#include "preload/probe/launch.h"
#include "preload/probe/state.h"
#include "preload/probe/symbols.h"
#include "shared/signal_safe/measure.h"
#include "shared/signal_safe/sys.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

/* glibc declares it from 2.34 on. */
int execveat(int dir_fd, const char *path, char *const argv[], char *const envp[], int flags);

__typeof__(&execve) launch_real_execve(void)
{
    return NEXT(execve);
}

static int call_execve(const struct launch *launch, char *const *environment)
{
    return (launch->search ? NEXT(execvpe) : launch_real_execve())(launch->path, launch->argv,
                                                                   environment);
}

/* Another preload's execv can be given an environment only through `environ`, which a vfork child
 * would leave changed in its parent, and another thread could still be reading after a failure. */
static bool should_lend_environ(const struct launch *launch)
{
    return symbols_is_wrapped(launch->search ? "execvp" : "execv") && probe_is_recording() &&
           sys_getpid() == probe.origin.self.pid &&
           measure_status(MEASURE_SELF, "Threads:") == (probe.sampler_tid ? 2 : 1);
}

static int call_execv(const struct launch *launch, char *const *environment)
{
    char **own = environ;

    if (environment == own)
        return (launch->search ? NEXT(execvp) : NEXT(execv))(launch->path, launch->argv);
    if (!should_lend_environ(launch))
        return call_execve(launch, environment);
    environ = (char **)environment;

    int result = call_execv(launch, environment);
    environ = own;
    return result;
}

static int call_fexecve(const struct launch *launch, char *const *environment)
{
    return NEXT(fexecve)(launch->dir_fd, launch->argv, environment);
}

static int call_execveat(const struct launch *launch, char *const *environment)
{
    if (!NEXT(execveat)) {
        errno = ENOSYS;
        return -1;
    }
    return NEXT(execveat)(launch->dir_fd, launch->path, launch->argv, environment, launch->flags);
}

static int exec_path(const char *path, bool search, char *const *argv, char *const *environment,
                     int (*call)(const struct launch *, char *const *))
{
    int result = launch_program(&(struct launch){.dir_fd = AT_FDCWD,
                                                 .path = path,
                                                 .search = search,
                                                 .argv = argv,
                                                 .environment = environment,
                                                 .call = call});

    /* A program that another step is still writing cannot be run either. */
    if ((errno == ENOENT || errno == ETXTBSY || errno == EACCES) && (!search || strchr(path, '/')))
        files_note_miss(AT_FDCWD, path);
    return result;
}

EXPORT int execve(const char *path, char *const argv[], char *const envp[])
{
    return exec_path(path, false, argv, envp, call_execve);
}

EXPORT int execv(const char *path, char *const argv[])
{
    return exec_path(path, false, argv, environ, call_execv);
}

EXPORT int execvp(const char *file, char *const argv[])
{
    return exec_path(file, true, argv, environ, call_execv);
}

EXPORT int execvpe(const char *file, char *const argv[], char *const envp[])
{
    return exec_path(file, true, argv, envp, call_execve);
}

EXPORT int fexecve(int fd, char *const argv[], char *const envp[])
{
    return launch_program(&(struct launch){.dir_fd = fd,
                                           .path = fd >= 0 && envp ? "" : NULL,
                                           .argv = argv,
                                           .environment = envp,
                                           .call = call_fexecve});
}

EXPORT_SINCE(execveat, "2.34");
EXPORT __typeof__(execveat) probe_execveat;
EXPORT int probe_execveat(int dir_fd, const char *path, char *const argv[], char *const envp[],
                          int flags)
{
    return launch_program(&(struct launch){.dir_fd = dir_fd,
                                           .path = path,
                                           .argv = argv,
                                           .environment = envp,
                                           .call = call_execveat,
                                           .flags = flags});
}

enum list_form {
    LIST_PLAIN,
    LIST_SEARCH,
    LIST_WITH_ENVIRONMENT,
};

static int exec_list(enum list_form form, const char *path, const char *first, va_list rest)
{
    size_t count = 1;
    va_list counted;

    va_copy(counted, rest);
    while (va_arg(counted, char *))
        count++;
    va_end(counted);

    char *argv[count + 1];
    argv[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        argv[i] = va_arg(rest, char *);
    if (form == LIST_WITH_ENVIRONMENT)
        return exec_path(path, false, argv, va_arg(rest, char *const *), call_execve);
    return exec_path(path, form == LIST_SEARCH, argv, environ, call_execv);
}

#define WRAP_EXEC_LIST(name, form)                          \
    EXPORT int name(const char *path, const char *arg, ...) \
    {                                                       \
        va_list rest;                                       \
        va_start(rest, arg);                                \
        int result = exec_list(form, path, arg, rest);      \
        va_end(rest);                                       \
        return result;                                      \
    }

WRAP_EXEC_LIST(execl, LIST_PLAIN)
WRAP_EXEC_LIST(execlp, LIST_SEARCH)
WRAP_EXEC_LIST(execle, LIST_WITH_ENVIRONMENT)

static int call_spawn(const struct launch *launch, char *const *environment)
{
    return launch->spawn(launch->child, launch->path, launch->actions, launch->attributes,
                         launch->argv, environment);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `wrapper` is a name being declared */
#define WRAP_SPAWN(wrapper, symbol, version, searches, pidfd)                                   \
    EXPORT __typeof__(posix_spawn) wrapper;                                                     \
    EXPORT int wrapper(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions, \
                       const posix_spawnattr_t *attributes, char *const argv[],                 \
                       char *const envp[])                                                      \
    {                                                                                           \
        __typeof__(&posix_spawn) spawn = NEXT_AS(posix_spawn, symbol, version);                 \
        pid_t unwanted_pid;                                                                     \
        if (!spawn)                                                                             \
            return ENOSYS;                                                                      \
        return launch_program(&(struct launch){.dir_fd = AT_FDCWD,                              \
                                               .path = path,                                    \
                                               .search = (searches),                            \
                                               .argv = argv,                                    \
                                               .environment = envp,                             \
                                               .call = call_spawn,                              \
                                               .spawn = spawn,                                  \
                                               .gives_pidfd = (pidfd),                          \
                                               .child = pid ? pid : &unwanted_pid,              \
                                               .actions = actions,                              \
                                               .attributes = attributes});                      \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#if defined(__x86_64__)
/* Programs linked before glibc 2.15 get versions that hand a file with no "#!" to the shell. */
WRAP_SPAWN(probe_spawn, "posix_spawn", NULL, false, false)
WRAP_SPAWN(probe_spawnp, "posix_spawnp", NULL, true, false)
WRAP_SPAWN(probe_old_spawn, "posix_spawn", "GLIBC_2.2.5", false, false)
WRAP_SPAWN(probe_old_spawnp, "posix_spawnp", "GLIBC_2.2.5", true, false)
__asm__(".symver probe_spawn, posix_spawn@@GLIBC_2.15\n"
        ".symver probe_spawnp, posix_spawnp@@GLIBC_2.15\n"
        ".symver probe_old_spawn, posix_spawn@GLIBC_2.2.5\n"
        ".symver probe_old_spawnp, posix_spawnp@GLIBC_2.2.5");
#else
WRAP_SPAWN(posix_spawn, "posix_spawn", NULL, false, false)
WRAP_SPAWN(posix_spawnp, "posix_spawnp", NULL, true, false)
#endif

WRAP_SPAWN(probe_pidfd_spawn, "pidfd_spawn", NULL, false, true)
WRAP_SPAWN(probe_pidfd_spawnp, "pidfd_spawnp", NULL, true, true)
EXPORT_SINCE(pidfd_spawn, "2.39");
EXPORT_SINCE(pidfd_spawnp, "2.39");
