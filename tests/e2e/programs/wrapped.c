/* wrapped SCENARIO: calls the functions that the probe wraps in awkward ways, and prints what they
 * did. */
#include "tests/e2e/programs/scenario.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>

/* NOLINTBEGIN(cert-env33-c,clang-analyzer-*,bugprone-*): misuse is the point */

static pid_t start_idle_child(void)
{
    pid_t child = fork();

    while (child == 0)
        pause();
    return child;
}

static void errors(void)
{
    char *volatile bad = (char *)8;
    siginfo_t info;
    pid_t child;

    SHOW(execv("/missing", ECHO));
    SHOW(execv("/", ECHO));
    SHOW(execv(bad, ECHO));
    SHOW(execvp("", ECHO));
    SHOW(execlp("no-such-program", "x", NULL));
    SHOW(fexecve(-1, ECHO, environ));
    SHOW(fexecve(99, ECHO, environ));
    SHOW(posix_spawn(&child, "/missing", NULL, NULL, ECHO, environ));
    SHOW(posix_spawnp(NULL, "true", NULL, NULL, ECHO, NULL));
    while (wait(NULL) > 0)
        continue;
    SHOW(wait(NULL));
    SHOW(waitpid(INT_MIN, NULL, 0));
    SHOW(waitpid(-1, NULL, WNOWAIT));
    SHOW(waitid(P_ALL, 0, &info, 0));
    SHOW(waitid(P_ALL, 0, NULL, WEXITED));
    SHOW(kill(getpid(), 1000));
    SHOW(raise(0));
    SHOW(system(NULL));
    SHOW(system("exit 3"));
    SHOW(popen("true", "x"));
    SHOW(pclose(popen("exit 4", "r")));
    SHOW(syscall(-1));
}

static void stop_and_continue(void)
{
    pid_t child = start_idle_child();
    siginfo_t info;
    int status = -1;

    SHOW(waitpid(child, &status, WNOHANG));
    SHOW(status);
    SHOW(waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG) + info.si_pid);
    kill(child, SIGSTOP);
    SHOW(waitpid(0, &status, WUNTRACED) == child);
    SHOW(status);
    kill(child, SIGCONT);
    SHOW(waitid(P_ALL, 0, &info, WCONTINUED));
    SHOW(info.si_code);
    kill(child, SIGKILL);
    SHOW(waitid(P_ALL, 0, &info, WEXITED | WNOWAIT));
    SHOW(waitid(P_ALL, 0, (siginfo_t *)8, WEXITED));
    SHOW(wait(NULL));
}

static void reap_all(int signal)
{
    int saved_errno = errno;

    while (signal && waitpid(-1, NULL, WNOHANG) > 0)
        continue;
    errno = saved_errno;
}

static pid_t exit_once_parent_sleeps(void)
{
    char path[64], text[256] = "";
    pid_t child = fork();

    if (child != 0)
        return child;
    snprintf(path, sizeof path, "/proc/%d/stat", getppid());
    for (int fd = open(path, O_RDONLY); !strstr(text, ") S ");)
        REQUIRE(pread(fd, text, sizeof text - 1, 0) > 0);
    _exit(7);
}

/* A call that is already waiting gets the child before the handler runs. */
static void race_a_handler(void)
{
    siginfo_t info;

    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = reap_all, .sa_flags = SA_RESTART}, NULL);
    SHOW(waitpid(exit_once_parent_sleeps(), NULL, 0) > 0);
    SHOW(waitid(P_PID, (id_t)exit_once_parent_sleeps(), &info, WEXITED));
}

static volatile pid_t victim;

static void kill_victim(int signal)
{
    if (victim)
        kill(victim, signal);
}

static void interrupt(void)
{
    pid_t child = start_idle_child();
    siginfo_t info;

    sigaction(SIGALRM, &(struct sigaction){.sa_handler = kill_victim}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 2000}, {0, 2000}}, NULL);
    SHOW(wait(NULL));
    SHOW(waitid(P_ALL, 0, &info, WEXITED));
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = kill_victim, .sa_flags = SA_RESTART},
              NULL);
    victim = child;
    int status = status_of(child);
    victim = 0;
    SHOW(status);
}

static void *wait_by(void *use_waitid)
{
    siginfo_t info;

    REQUIRE((use_waitid ? waitid(P_ALL, 0, &info, WEXITED) : wait(NULL)) >= 0);
    return NULL;
}

static void *pass_no_cancellation_point(void *child)
{
    pthread_cancel(pthread_self());
    execv("/etc/passwd", ECHO);
    kill(*(pid_t *)child, SIGKILL);
    return NULL;
}

static void cancel(void)
{
    pid_t child = start_idle_child();
    pthread_t thread;
    void *result = NULL;
    int type = -1;

    for (int use_waitid = 0; use_waitid < 2; use_waitid++) {
        pthread_create(&thread, NULL, wait_by, use_waitid ? &child : NULL);
        pthread_cancel(thread);
        pthread_join(thread, &result);
        SHOW(result == PTHREAD_CANCELED);
    }
    pthread_create(&thread, NULL, pass_no_cancellation_point, &child);
    pthread_join(thread, &result);
    SHOW(result == PTHREAD_CANCELED);
    SHOW(status_of(child));
    pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, &type);
    SHOW(type);
}

static void share_memory(void)
{
    static volatile int error;
    pid_t child = vfork();

    if (child == 0) {
        execv("/missing", ECHO);
        error = errno;
        _exit(5);
    }
    SHOW(status_of(child));
    SHOW(error);
    run_echo();
}

static void *spawn_repeatedly(void *unused)
{
    for (int i = 0; i < 10; i++) {
        pid_t child = fork();

        if (child == 0)
            _exit(system("exit 1") != 256);
        REQUIRE(status_of(child) == 0);
    }
    return unused;
}

static void fork_from_threads(void)
{
    pthread_t threads[3];

    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, spawn_repeatedly, NULL);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    run_echo();
}

static void exec_echo(int signal)
{
    execvp("echo", ECHO);
    _exit(signal);
}

/* The classic SIGSTKSZ, above a guard. */
static void exec_on_signal_stack(void)
{
    const size_t guard = 65536, size = 8192;
    char *area = mmap(NULL, guard + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    REQUIRE(mprotect(area + guard, size, PROT_READ | PROT_WRITE) == 0);
    REQUIRE(sigaltstack(&(stack_t){.ss_sp = area + guard, .ss_size = size}, NULL) == 0);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = exec_echo, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
}

static void *exec_with_many_variables(void *unused)
{
    static char *variables[3000];

    for (size_t i = 0; i + 1 < sizeof variables / sizeof *variables; i++)
        variables[i] = (char *)"A=1";
    REQUIRE(syscall(SYS_execve, "/missing", ECHO, variables) == -1 && errno == ENOENT);
    REQUIRE(syscall(SYS_execve, ECHO[0], ECHO, variables) == 0);
    return unused;
}

static void run_in_small_thread(void *(*function)(void *))
{
    pthread_attr_t attributes;
    pthread_t thread;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)PTHREAD_STACK_MIN);
    REQUIRE(pthread_create(&thread, &attributes, function, NULL) == 0);
    pthread_join(thread, NULL);
}

static void use_small_thread(void)
{
    run_in_small_thread(spawn_repeatedly);
    run_in_small_thread(exec_with_many_variables);
}

static void keep_dlerror(void)
{
    SHOW(dlerror() != NULL);
    SHOW(dlopen("/missing.so", RTLD_NOW) != NULL);
    run_echo();
    SHOW(dlerror() != NULL);
}

static void shell_without_environment(void)
{
    char line[256];

    clearenv();
    SHOW(system("/bin/echo marker \"$0\" $# 'it'\\''s'; /usr/bin/env; missing"));

    FILE *stream = popen("/usr/bin/env; exit 3", "r");
    while (fgets(line, sizeof line, stream))
        fputs(line, stdout);
    SHOW(pclose(stream));
}

static void clone_raw(void)
{
    pid_t child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);

    if (child == 0)
        exec_echo(1);
    SHOW(status_of(child));
}

/* NOLINTEND(cert-env33-c,clang-analyzer-*,bugprone-*) */

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"errors", errors},
        {"stop", stop_and_continue},
        {"handler", race_a_handler},
        {"interrupt", interrupt},
        {"cancel", cancel},
        {"vfork", share_memory},
        {"threads", fork_from_threads},
        {"signal-stack", exec_on_signal_stack},
        {"small-thread", use_small_thread},
        {"dlerror", keep_dlerror},
        {"clearenv", shell_without_environment},
        {"raw-clone", clone_raw},
        {0},
    };

    return run_scenario(scenarios, argv[argc - 1]);
}
