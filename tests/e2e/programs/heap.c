/* heap SCENARIO: allocates known amounts from functions whose names the tests look for. */
#include "tests/e2e/programs/scenario.h"

#include <fcntl.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>

#define MB ((size_t)1 << 20)
#define NAMED __attribute__((noinline))

enum {
    BLOCK = 1024,
    /* A batch is 16 MB. */
    BATCH = 16384,
    THREADS = 4,
    ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS,
    WRITABLE = PROT_READ | PROT_WRITE,
};

/* These keep the optimiser from dropping allocations, or merging functions that are alike. */
static void *volatile kept[THREADS][BATCH];
static _Thread_local const char *volatile current;
static volatile size_t too_much = SIZE_MAX / 2;

/* Defines NAME(row), which fills that row of `kept` with the results of `call`. */
#define FILLER(name, call)                                \
    NAMED static void name(size_t row)                    \
    {                                                     \
        for (size_t index = 0; index < BATCH; index++)    \
            REQUIRE((kept[row][index] = (call)) != NULL); \
        current = #name;                                  \
    }

static void *aligned_block(void)
{
    void *block = NULL;

    return posix_memalign(&block, 64, BLOCK) == 0 ? block : NULL;
}

FILLER(by_malloc, malloc(BLOCK))
FILLER(by_calloc, calloc(BLOCK / 8, 8))
FILLER(by_realloc, realloc(kept[row][index], BLOCK))
FILLER(by_reallocarray, reallocarray(kept[row][index], BLOCK / 8, 8))
FILLER(by_memalign, memalign(64, BLOCK))
FILLER(by_aligned_alloc, aligned_alloc(64, BLOCK))
FILLER(by_posix_memalign, aligned_block())
FILLER(by_valloc, valloc(BLOCK))
FILLER(by_pvalloc, pvalloc(BLOCK))
FILLER(early, malloc(BLOCK))
FILLER(at_peak, malloc(BLOCK))
FILLER(late, malloc(BLOCK))

static void empty(size_t row)
{
    for (size_t index = 0; index < BATCH; index++) {
        free(kept[row][index]);
        kept[row][index] = NULL;
    }
}

static void family(void)
{
    void (*const fillers[])(size_t) = {
        by_malloc,        by_calloc,         by_realloc, by_reallocarray, by_memalign,
        by_aligned_alloc, by_posix_memalign, by_valloc,  by_pvalloc,
    };

    for (size_t index = 0; index < sizeof fillers / sizeof *fillers; index++) {
        fillers[index](0);
        empty(0);
    }
}

/* Defines NAME(), which allocates 512 MB, one block at a time. */
#define CHURNER(name, size)                                          \
    NAMED static void name(void)                                     \
    {                                                                \
        for (size_t count = 512 * MB / (size); count > 0; count--) { \
            kept[0][0] = malloc(size);                               \
            free(kept[0][0]);                                        \
        }                                                            \
        current = #name;                                             \
    }

CHURNER(tiny_blocks, 100)
CHURNER(period_blocks, 128000)
CHURNER(huge_blocks, 8 * MB)

static void sizes(void)
{
    tiny_blocks();
    period_blocks();
    huge_blocks();
}

static void peak(void)
{
    early(0);
    empty(0);
    at_peak(0);
    at_peak(1);
    empty(0);
    empty(1);
    late(0);
}

static void *fill_row(void *row)
{
    early((size_t)row);
    return NULL;
}

static void *refill_next_row(void *row)
{
    size_t next = ((size_t)row + 1) % THREADS;

    empty(next);
    by_malloc(next);
    by_realloc(next);
    return NULL;
}

static void in_threads(void *(*work)(void *))
{
    pthread_t ids[THREADS];

    for (size_t row = 0; row < THREADS; row++)
        REQUIRE(pthread_create(&ids[row], NULL, work, (void *)row) == 0);
    for (size_t row = 0; row < THREADS; row++)
        REQUIRE(pthread_join(ids[row], NULL) == 0);
}

NAMED static void *one_large_block(void)
{
    void *block = malloc(64 * MB);

    REQUIRE(block != NULL);
    return block;
}

/* The last block puts the peak at the end. */
static void threads(void)
{
    in_threads(fill_row);
    in_threads(refill_next_row);
    kept[0][0] = one_large_block();
}

static void forks(void)
{
    early(0);
    for (int count = 0; count < 2; count++) {
        pid_t child = fork();

        if (child == 0) {
            empty(0);
            late(0);
            _exit(0);
        }
        REQUIRE(status_of(child) == 0);
    }
}

NAMED static void refused_growth(void)
{
    for (size_t index = 0; index < BATCH; index++)
        REQUIRE(realloc(kept[0][index], too_much) == NULL);
}

FILLER(shrunk, realloc(kept[row][index], BLOCK - 64))
FILLER(grown, realloc(kept[row][index], (size_t)2 * BLOCK))

static void resizes(void)
{
    at_peak(0);
    refused_growth();
    early(1);
    shrunk(1);
    early(2);
    grown(2);
    kept[3][0] = one_large_block();
}

/* Defines NAME(), which returns the mapping that `call` makes. */
#define MAPPER(name, call)            \
    NAMED static char *name(void)     \
    {                                 \
        char *start = (call);         \
                                      \
        REQUIRE(start != MAP_FAILED); \
        current = #name;              \
        return start;                 \
    }

MAPPER(map_dropped, mmap(NULL, 8 * MB, WRITABLE, ANONYMOUS, -1, 0))
MAPPER(map_kept, mmap64(NULL, 32 * MB, WRITABLE, ANONYMOUS, -1, 0))
MAPPER(map_halved, mmap(NULL, 16 * MB, WRITABLE, ANONYMOUS | MAP_NORESERVE, -1, 0))
MAPPER(map_grown, mremap(map_dropped(), 8 * MB, 24 * MB, MREMAP_MAYMOVE))
MAPPER(map_reserved, mmap(NULL, 256 * MB, PROT_NONE, ANONYMOUS, -1, 0))
MAPPER(map_committed, mmap(map_reserved(), 4 * MB, WRITABLE, ANONYMOUS | MAP_FIXED, -1, 0))
MAPPER(map_sparse, mmap(NULL, 1024 * MB, PROT_READ, ANONYMOUS | MAP_NORESERVE, -1, 0))
MAPPER(map_file, mmap(NULL, MB, PROT_READ, MAP_PRIVATE, open("/proc/self/exe", O_RDONLY), 0))
MAPPER(map_file_grown, mremap(map_file(), MB, 2 * MB, MREMAP_MAYMOVE))

static void mappings(void)
{
    REQUIRE(munmap(map_dropped(), 8 * MB) == 0);
    REQUIRE(munmap(map_halved() + 8 * MB, 8 * MB) == 0);
    map_grown();
    map_committed();
    map_sparse();
    map_file_grown();
    map_kept();
}

/* Time itself is the subject here: each batch is held for longer than two dump intervals. */
static void growth(void)
{
    const struct timespec pause = {.tv_nsec = 250000000};

    for (size_t row = 0; row < 3; row++) {
        by_malloc(row);
        REQUIRE(nanosleep(&pause, NULL) == 0);
    }
}

static void zeroed(void)
{
    by_calloc(0);
}

static void killed(void)
{
    by_malloc(0);
    raise(SIGKILL);
}

static void cycle(void)
{
    by_malloc(0);
    empty(0);
}

static void cycle_and_quit(void)
{
    cycle();
    _exit(0);
}

static void cycle_and_exec(void)
{
    cycle();
    REQUIRE(execlp("true", "true", NULL) == 0);
}

static void cycle_and_change_user(void)
{
    cycle();
    REQUIRE(setuid(65534) == 0);
    _exit(0);
}

static void cycle_and_confine(void)
{
    cycle();
    REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0);
    syscall(SYS_exit, 0);
}

static void run_by_vfork(const char *path)
{
    pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */

    if (child == 0) {
        execl(path, path, NULL);
        _exit(0);
    }
    REQUIRE(status_of(child) == 0);
}

static void cycle_around_vforks(void)
{
    by_malloc(0);
    run_by_vfork("/bin/true");
    run_by_vfork("/absent");
    empty(0);
}

/* Time itself is the subject here too: the test ends the profile within the pause. */
static void cycle_slowly(void)
{
    by_malloc(0);
    REQUIRE(sleep(2) == 0);
    empty(0);
    kept[0][0] = one_large_block();
}

static void cycle_and_die(void)
{
    cycle();
    REQUIRE(syscall(SYS_kill, getpid(), SIGKILL) == 0);
}

static void cycle_large_and_die(void)
{
    cycle();
    REQUIRE((kept[0][0] = malloc(MB)) != NULL && (kept[1][0] = malloc(2 * MB)) != NULL);
    empty(0);
    REQUIRE(syscall(SYS_kill, getpid(), SIGKILL) == 0);
}

static void results(void)
{
    void *block = NULL;

    SHOW((kept[0][0] = malloc(MB)) != NULL);
    SHOW((kept[0][1] = realloc(kept[0][0], too_much)) != NULL);
    SHOW((kept[0][1] = reallocarray(NULL, too_much, 4)) != NULL);
    SHOW((empty(0), 0));
    SHOW((kept[0][0] = malloc(too_much)) != NULL);
    SHOW((kept[0][0] = calloc(too_much, 4)) != NULL);
    SHOW(posix_memalign(&block, 3, MB));
    SHOW(mmap(NULL, 0, WRITABLE, ANONYMOUS, -1, 0));
    SHOW(munmap(map_kept() + 1, MB));
    SHOW(munmap(map_kept(), MB));
    SHOW(mremap(map_kept(), MB, 2 * MB, 0));
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"family", family},
        {"sizes", sizes},
        {"peak", peak},
        {"threads", threads},
        {"forks", forks},
        {"resizes", resizes},
        {"mappings", mappings},
        {"growth", growth},
        {"killed", killed},
        {"results", results},
        {"zeroed", zeroed},
        {"cycle", cycle},
        {"cycle-quit", cycle_and_quit},
        {"cycle-exec", cycle_and_exec},
        {"cycle-user", cycle_and_change_user},
        {"cycle-seccomp", cycle_and_confine},
        {"cycle-vfork", cycle_around_vforks},
        {"cycle-slow", cycle_slowly},
        {"cycle-die", cycle_and_die},
        {"cycle-large", cycle_large_and_die},
        {0},
    };

    return run_scenario(scenarios, argc > 1 ? argv[1] : NULL);
}
