/* usage: act ACTION[=VALUE]... [exec|fork|spawn PROGRAM ARGUMENT...]
 * Uses known amounts of each resource, then ends in a chosen way or runs another program. */
#include "shared/base/common.h"
#include "tests/e2e/programs/require.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>

#define MEGABYTE (1L << 20)

static char block[64 * 1024];

static long thread_cpu_us(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void use_cpu(int milliseconds)
{
    long end_us = thread_cpu_us() + milliseconds * 1000L;

    while (thread_cpu_us() < end_us)
        continue;
}

static void *thread_main(void *milliseconds)
{
    use_cpu(*(int *)milliseconds);
    return NULL;
}

static void use_cpu_in_thread(int milliseconds)
{
    pthread_t thread;

    REQUIRE(pthread_create(&thread, NULL, thread_main, &milliseconds) == 0);
    REQUIRE(pthread_join(thread, NULL) == 0);
}

static void use_cpu_in_fork(int milliseconds)
{
    if (fork() == 0) {
        use_cpu(milliseconds);
        _exit(5);
    }
    REQUIRE(wait(NULL) > 0);
}

static void *map_resident(int megabytes)
{
    void *memory = mmap(NULL, (size_t)megabytes * MEGABYTE, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

    REQUIRE(memory != MAP_FAILED);
    return memory;
}

static void hold_memory(int megabytes)
{
    map_resident(megabytes);
}

static void use_and_free_memory(int megabytes)
{
    munmap(map_resident(megabytes), (size_t)megabytes * MEGABYTE);
}

/* Writes a file through to the disk, drops it from the cache and reads it back. */
static void use_disk(int megabytes)
{
    int fd = open("act.data", O_RDWR | O_CREAT | O_TRUNC, 0600);

    memset(block, 'x', sizeof block);
    for (long left = megabytes * MEGABYTE; left > 0; left -= (long)sizeof block)
        REQUIRE(write(fd, block, sizeof block) == sizeof block);
    REQUIRE(fsync(fd) == 0 && posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED) == 0);
    REQUIRE(lseek(fd, 0, SEEK_SET) == 0);
    while (read(fd, block, sizeof block) > 0)
        continue;
    close(fd);
}

static void pin_to_one_cpu(int unused)
{
    cpu_set_t cpus;

    (void)unused;
    CPU_ZERO(&cpus);
    CPU_SET((size_t)sched_getcpu(), &cpus);
    REQUIRE(sched_setaffinity(0, sizeof cpus, &cpus) == 0);
}

/* Says "ready" and waits for the end of standard input. */
static void hold(int unused)
{
    (void)unused;
    REQUIRE(write(STDOUT_FILENO, "ready\n", 6) == 6);
    while (read(STDIN_FILENO, block, sizeof block) > 0)
        continue;
}

static void die_by(int signal_number)
{
    kill(getpid(), signal_number);
}

static void exit_with_2(int unused)
{
    (void)unused;
    _exit(2);
}

static void exit_on_signal(int signal_number)
{
    REQUIRE(sigaction(signal_number, &(struct sigaction){.sa_handler = exit_with_2}, NULL) == 0);
}

static void exit_by_system_call(int code)
{
    syscall(SYS_exit_group, code);
}

static void exit_main_thread(int unused)
{
    (void)unused;
    pthread_exit(NULL);
}

/* Prints the kernel's own account of this process, from /proc/self/NAME. */
static void show(const char *name)
{
    snprintf(block, sizeof block, "/proc/self/%s", name);

    int fd = open(block, O_RDONLY);
    ssize_t size = read(fd, block, sizeof block);

    REQUIRE(size > 0 && write(STDOUT_FILENO, block, (size_t)size) == size);
    close(fd);
}

static const struct {
    const char *name;
    void (*perform)(int value);
} actions[] = {
    {"cpu", use_cpu},
    {"thread_cpu", use_cpu_in_thread},
    {"fork_cpu", use_cpu_in_fork},
    {"memory", hold_memory},
    {"freed_memory", use_and_free_memory},
    {"disk", use_disk},
    {"pin", pin_to_one_cpu},
    {"hold", hold},
    {"signal", die_by},
    {"exit_on_signal", exit_on_signal},
    {"exit", exit},
    {"_exit", _exit},
    {"_Exit", _Exit},
    {"quick_exit", quick_exit},
    {"exit_group", exit_by_system_call},
    {"pthread_exit", exit_main_thread},
};

static void perform(const char *word)
{
    size_t length = strcspn(word, "=");
    const char *value = word[length] ? word + length + 1 : "";

    if (strncmp(word, "show=", length + 1) == 0) {
        show(value);
        return;
    }
    for (size_t i = 0; i < ARRAY_LEN(actions); i++) {
        if (strlen(actions[i].name) == length && memcmp(word, actions[i].name, length) == 0) {
            actions[i].perform((int)strtol(value, NULL, 10));
            return;
        }
    }
    fprintf(stderr, "act: unknown action '%s'\n", word);
    _exit(99);
}

static int run(const char *method, char **command)
{
    pid_t child = 0;

    if (strcmp(method, "spawn") == 0)
        REQUIRE(posix_spawnp(&child, command[0], NULL, NULL, command, environ) == 0);
    else if (strcmp(method, "fork") == 0)
        child = fork();
    if (child == 0)
        REQUIRE(execvp(command[0], command) == 0);
    REQUIRE(waitpid(child, NULL, 0) == child);
    return 0;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "exec") == 0 || strcmp(argv[i], "fork") == 0 ||
            strcmp(argv[i], "spawn") == 0)
            return run(argv[i], argv + i + 1);
        perform(argv[i]);
    }
    return 0;
}
