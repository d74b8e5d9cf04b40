/* usage: start STARTER WAITER PROGRAM ARGUMENT
 * Starts the program in one way, waits for it in another, and prints its pid and exit code. */
#include "shared/base/common.h"
#include "tests/e2e/programs/require.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>

static char **command;
static pid_t child;
static _Alignas(16) char child_stack[256 * 1024];

static int execute(void *unused)
{
    (void)unused;
    execvp(command[0], command);
    _exit(98);
}

static void continue_as(pid_t pid)
{
    if (pid == 0)
        execute(NULL);
    child = pid;
}

static void by_fork(void)
{
    continue_as(fork());
}

static void by_vfork(void)
{
    pid_t pid = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork): under test */

    if (pid == 0) {
        execvp(command[0], command);
        _exit(98);
    }
    child = pid;
}

static void by_posix_spawn(void)
{
    REQUIRE(posix_spawn(&child, command[0], NULL, NULL, command, environ) == 0);
}

static void by_posix_spawnp(void)
{
    REQUIRE(posix_spawnp(&child, command[0], NULL, NULL, command, environ) == 0);
}

static void by_clone(void)
{
    child = clone(execute, child_stack + sizeof child_stack, SIGCHLD, NULL);
}

static void by_clone_vm(void)
{
    child =
        clone(execute, child_stack + sizeof child_stack, CLONE_VM | CLONE_VFORK | SIGCHLD, NULL);
}

static void by_system_call(void)
{
    continue_as((pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
}

static void *spawn_in_thread(void *unused)
{
    by_posix_spawn();
    return unused;
}

static void by_thread(void)
{
    pthread_t thread;

    REQUIRE(pthread_create(&thread, NULL, spawn_in_thread, NULL) == 0);
    REQUIRE(pthread_join(thread, NULL) == 0);
}

static const struct {
    const char *name;
    void (*start)(void);
} starters[] = {
    {"fork", by_fork},
    {"vfork", by_vfork},
    {"posix_spawn", by_posix_spawn},
    {"posix_spawnp", by_posix_spawnp},
    {"clone", by_clone},
    {"clone_vm", by_clone_vm},
    {"syscall", by_system_call},
    {"thread", by_thread},
};

/* Returns the exit code or the signal; -1 where the waiter does not ask. */
static int wait_by(const char *name)
{
    int status = 0;
    siginfo_t info;

    if (strcmp(name, "no_status") == 0) {
        REQUIRE(waitpid(child, NULL, 0) == child);
        return -1;
    }
    if (strcmp(name, "peek_first") == 0)
        REQUIRE(waitid(P_PID, (id_t)child, &info, WEXITED | WNOWAIT) == 0);
    if (strcmp(name, "waitid") == 0) {
        REQUIRE(waitid(P_PID, (id_t)child, &info, WEXITED) == 0);
        return info.si_status;
    }

    if (strcmp(name, "wait") == 0)
        REQUIRE(wait(&status) == child);
    else if (strcmp(name, "wait3") == 0)
        REQUIRE(wait3(&status, 0, NULL) == child);
    else if (strcmp(name, "wait4") == 0)
        REQUIRE(wait4(child, &status, 0, NULL) == child);
    else if (strcmp(name, "polling") == 0)
        while (waitpid(-1, &status, WNOHANG) == 0)
            usleep(200);
    else
        REQUIRE(waitpid(child, &status, 0) == child);
    return WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
}

int main(int argc, char **argv)
{
    REQUIRE(argc > 3);
    command = argv + 3;
    for (size_t i = 0; i < ARRAY_LEN(starters); i++)
        if (strcmp(argv[1], starters[i].name) == 0)
            starters[i].start();
    REQUIRE(child > 0);
    printf("%d %d\n", child, wait_by(argv[2]));
    return 0;
}
