/* Hosts that a sampling profiler could upset. Each uses enough CPU time to be sampled. */
#include "tests/e2e/programs/scenario.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define BUSY_NS 200000000L

static volatile sig_atomic_t signals_seen;
static void *volatile sink;
static sigjmp_buf recovery;

static long cpu_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000L + now.tv_nsec;
}

static void repeat(void (*step)(void))
{
    for (long end = cpu_ns() + BUSY_NS; cpu_ns() < end;)
        step();
}

static void allocate(void)
{
    errno = EDOM;
    for (int i = 0; i < 1000; i++) {
        sink = malloc(100);
        free(sink);
    }
    REQUIRE(errno == EDOM);
}

static void *allocate_in_thread(void *unused)
{
    repeat(allocate);
    return unused;
}

static void count_signal(int number)
{
    (void)number;
    signals_seen++;
}

static void own_handler(void)
{
    struct sigaction action;

    REQUIRE(signal(SIGURG, count_signal) == SIG_DFL);
    REQUIRE(sigaction(SIGURG, NULL, &action) == 0 && action.sa_handler == count_signal);
    REQUIRE(!(action.sa_flags & SA_SIGINFO));
    repeat(allocate);
    REQUIRE(signals_seen == 0 && raise(SIGURG) == 0 && signals_seen == 1);
    REQUIRE(signal(SIGURG, SIG_DFL) == count_signal && raise(SIGURG) == 0 && signals_seen == 1);
}

static void own_sigwait(void)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, SIGURG);
    sigprocmask(SIG_BLOCK, &set, NULL);
    repeat(allocate);
    REQUIRE(sigtimedwait(&set, NULL, &(struct timespec){0}) == -1);
    REQUIRE(raise(SIGURG) == 0 && sigtimedwait(&set, NULL, &(struct timespec){0}) == SIGURG);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    repeat(allocate);
}

static void blocked_thread(void)
{
    sigset_t set;
    pthread_t thread;

    sigfillset(&set);
    pthread_sigmask(SIG_SETMASK, &set, NULL);
    REQUIRE(pthread_create(&thread, NULL, allocate_in_thread, NULL) == 0);
    pthread_join(thread, NULL);
    pthread_sigmask(SIG_SETMASK, NULL, &set);
    REQUIRE(sigismember(&set, SIGURG));
}

static void forked(void)
{
    int status;

    if (fork() == 0) {
        repeat(allocate);
        _exit(0);
    }
    REQUIRE(wait(&status) > 0 && status == 0);
}

static void work_and_sleep(void)
{
    allocate();
    allocate();
    REQUIRE(nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL) == 0);
}

static void sleeps(void)
{
    repeat(work_and_sleep);
}

static void load_library(void)
{
    void *library = dlopen("libresolv.so.2", RTLD_NOW);

    REQUIRE(library && dlclose(library) == 0);
}

static void loads(void)
{
    pthread_t thread;

    REQUIRE(pthread_create(&thread, NULL, allocate_in_thread, NULL) == 0);
    repeat(load_library);
    pthread_join(thread, NULL);
}

static void *watch_environment(void *own)
{
    while (__atomic_load_n(&environ, __ATOMIC_RELAXED) == own)
        continue;
    fputs("environ has moved\n", stderr);
    _exit(1);
}

static void fail_to_exec(void)
{
    static char too_long[4 << 20];

    if (!*too_long)
        memset(too_long, 'x', sizeof too_long - 1);
    REQUIRE(execvp("/bin/true", (char *[]){too_long, NULL}) == -1 && errno == E2BIG);
}

static void failed_execs(void)
{
    pthread_t thread;

    REQUIRE(pthread_create(&thread, NULL, watch_environment, environ) == 0);
    repeat(fail_to_exec);
}

/* Its unwind table puts the frame far outside the address space. */
void misdescribed(void);
#if defined(__x86_64__)
__asm__(".text\nmisdescribed: .cfi_startproc\n.cfi_def_cfa %rax, 8\n"
        "movabs $0x4000000000000000, %rax\nmov $1000000, %ecx\n"
        "1: dec %ecx\njnz 1b\nret\n.cfi_endproc");
#else
__asm__(".text\nmisdescribed: .cfi_startproc\n.cfi_def_cfa x0, 16\n.cfi_offset x30, -8\n"
        "mov x0, 0x0040000000000000\nmov x1, 0x100000\n"
        "1: subs x1, x1, 1\nb.ne 1b\nret\n.cfi_endproc");
#endif

static void recover(int number)
{
    siglongjmp(recovery, number);
}

static void wrong_table(void)
{
    repeat(misdescribed);
    REQUIRE(signal(SIGSEGV, recover) == SIG_DFL);
    if (sigsetjmp(recovery, 1) == 0) {
        repeat(misdescribed);
        signals_seen = 1;
        sink = NULL;
        *(volatile char *)sink = 0; /* NOLINT(clang-analyzer-core.NullDereference) */
    }
    REQUIRE(signals_seen == 1);
}

static void crash(void)
{
    repeat(allocate);
    sink = NULL;
    *(volatile char *)sink = 0; /* NOLINT(clang-analyzer-core.NullDereference) */
}

static void killed(void)
{
    repeat(allocate);
    raise(SIGKILL);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"handler", own_handler},
        {"sigwait", own_sigwait},
        {"blocked", blocked_thread},
        {"fork", forked},
        {"sleep", sleeps},
        {"dlopen", loads},
        {"wrong-table", wrong_table},
        {"failed-execs", failed_execs},
        {"crash", crash},
        {"killed", killed},
        {0},
    };

    return run_scenario(scenarios, argv[argc - 1]);
}
