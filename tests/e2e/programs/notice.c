/* notice SCENARIO: does something that would show an extra thread, child or system call. */
#include "tests/e2e/programs/scenario.h"

#include <fcntl.h>
#include <grp.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

static void leave_main_thread(void)
{
    puts("buffered");
    pthread_exit(NULL);
}

static void leave_main_thread_raw(void)
{
    syscall(SYS_exit, 3);
}

static void wait_for_signal(void)
{
    sigset_t set;
    int received = 0;

    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigprocmask(SIG_BLOCK, &set, NULL);
    SHOW(kill(getpid(), SIGUSR1));
    SHOW(sigwait(&set, &received));
    SHOW(received);
}

static void wait_for_no_child(void)
{
    SHOW(wait(NULL));
    SHOW(waitpid(-1, NULL, __WALL));
}

/* Ends only once its output's reader has seen the end of it, and closed its input. */
static void close_output(void)
{
    char byte;

    close(STDOUT_FILENO);
    REQUIRE(read(STDIN_FILENO, &byte, 1) == 0);
}

static void change_ids(void)
{
    SHOW(setgroups(0, NULL));
    SHOW(setgid(getgid()));
    SHOW(setuid(getuid()));
    SHOW(setuid((uid_t)-1));
    run_echo();
}

static void enter_namespaces(void)
{
    SHOW(syscall(SYS_unshare, CLONE_NEWUSER));
    SHOW(unshare(CLONE_NEWNS));
    SHOW(setns(open("/proc/self/ns/mnt", O_RDONLY), CLONE_NEWNS));
    SHOW(setns(-1, 0));
}

static void use_address_space(void)
{
    SHOW(mmap(NULL, 80 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
}

static void use_up_descriptors(void)
{
    REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){8, 8}) == 0);
    for (int i = 0; i < 8; i++)
        SHOW(open("/dev/null", O_RDONLY | O_CLOEXEC));
    run_echo();
}

#define ALLOW(name)                                        \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, 1), \
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

static const struct sock_fprog *narrow_filter(void)
{
    static struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        ALLOW(write),
        ALLOW(exit_group),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
    };
    static const struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};

    SHOW(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
    return &filter;
}

static void filter_by_prctl(void)
{
    SHOW(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, narrow_filter()));
}

static void filter_all_threads(void)
{
    SHOW(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, narrow_filter()));
}

static void filter_refused(void)
{
    SHOW(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){0}));
    run_echo();
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"pthread_exit", leave_main_thread},
        {"raw-exit", leave_main_thread_raw},
        {"sigwait", wait_for_signal},
        {"no-child", wait_for_no_child},
        {"close-output", close_output},
        {"ids", change_ids},
        {"namespaces", enter_namespaces},
        {"address-space", use_address_space},
        {"descriptors", use_up_descriptors},
        {"filter", filter_by_prctl},
        {"filter-threads", filter_all_threads},
        {"filter-refused", filter_refused},
        {0},
    };

    return run_scenario(scenarios, argv[argc - 1]);
}
