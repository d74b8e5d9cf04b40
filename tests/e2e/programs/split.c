/* Spends measured amounts of its threads' CPU time in two functions. Its arguments are actions:
 *   heavy MS, light MS    compute there for about so long; print the true microseconds to stderr
 *   thread ACTION MS      do that in a new thread
 *   fork ACTION MS        or in a new process
 *   brief COUNT           run `light` for 1 to 5 ms in each of so many programs
 *   hold                  print "ready", and wait for the end of standard input
 *   crash                 die of SIGSEGV */
#include "tests/e2e/programs/require.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

enum {
    MAX_THREADS = 8,
    ROUNDS_PER_MS = 700000, /* at 4 cycles each, and near 3 GHz */
};

static _Thread_local volatile unsigned long sink;

static long thread_cpu_us(void)
{
    struct timespec now;

    REQUIRE(clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now) == 0);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* It does not watch the clock, as each look lets the kernel switch threads between ticks. */
__attribute__((always_inline)) static inline void spin(long ms, unsigned long term)
{
    unsigned long value = sink;

    for (long i = 0; i < ms * ROUNDS_PER_MS; i++)
        value = value * value + term;
    sink = value;
}

/* Their terms differ, or the compiler would make one function of them. */
__attribute__((noinline)) static void heavy(long ms)
{
    spin(ms, 3);
}

__attribute__((noinline)) static void light(long ms)
{
    spin(ms, 5);
}

static void *compute(void *action)
{
    char **words = action;
    long ms = strtol(words[1], NULL, 10);
    long start_us = thread_cpu_us();

    if (strcmp(words[0], "heavy") == 0)
        heavy(ms);
    else
        light(ms);
    REQUIRE(fprintf(stderr, "%s %ld\n", words[0], thread_cpu_us() - start_us) > 0);
    return NULL;
}

static void run_brief_programs(const char *self, long count)
{
    for (long i = 0; i < count; i++) {
        char ms[] = {(char)('1' + i % 5), '\0'};
        pid_t child = fork();

        if (child == 0)
            REQUIRE(execl(self, self, "light", ms, NULL) == 0);
        REQUIRE(child > 0 && waitpid(child, NULL, 0) == child);
    }
}

static void hold(void)
{
    REQUIRE(puts("ready") >= 0 && fflush(stdout) == 0);
    while (getchar() != EOF)
        continue;
}

static void crash(void)
{
    REQUIRE(setrlimit(RLIMIT_CORE, &(struct rlimit){0}) == 0);
    REQUIRE(raise(SIGSEGV) == 0);
}

static void compute_in_child(char **action)
{
    pid_t child = fork();

    REQUIRE(child >= 0);
    if (child == 0) {
        compute(action);
        _exit(0);
    }
}

int main(int argc, char **argv)
{
    pthread_t threads[MAX_THREADS];
    int thread_count = 0;

    for (char **word = argv + 1; word < argv + argc; word++) {
        if (strcmp(*word, "thread") == 0) {
            REQUIRE(thread_count < MAX_THREADS);
            REQUIRE(pthread_create(&threads[thread_count++], NULL, compute, word + 1) == 0);
            word += 2;
        } else if (strcmp(*word, "fork") == 0) {
            compute_in_child(word + 1);
            word += 2;
        } else if (strcmp(*word, "brief") == 0) {
            run_brief_programs(argv[0], strtol(*++word, NULL, 10));
        } else if (strcmp(*word, "hold") == 0) {
            hold();
        } else if (strcmp(*word, "crash") == 0) {
            crash();
        } else {
            compute(word++);
        }
    }
    while (thread_count > 0)
        REQUIRE(pthread_join(threads[--thread_count], NULL) == 0);
    while (wait(NULL) > 0)
        continue;
    return 0;
}
