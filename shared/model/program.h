/* program: one run of a program in a build, and the table of its measures. */
#pragma once

#include "shared/model/timings.h"

#define NO_PROGRAM UINT32_MAX
#define NO_READS UINT32_MAX

enum ending {
    ENDING_UNKNOWN,    /* it ended, and nobody saw how */
    ENDING_EXIT,       /* `status` is the exit code */
    ENDING_SIGNAL,     /* `status` is the signal */
    ENDING_EXEC,       /* another program took over its process */
    ENDING_UNFINISHED, /* it was running when the trace ended */
};

enum seen {
    SEEN_PROBE,  /* it reported itself */
    SEEN_PARENT, /* only its parent reported it */
    SEEN_POLL,   /* found in /proc, so its times are approximate */
    SEEN_KERNEL, /* imported from a kernel trace */
};

/* A look at a running program. */
struct usage_point {
    int64_t time_us;
    int64_t cpu_us; /* its own, so far */
    int64_t rss_bytes;
    /* Its share of the build's memory, in which a page counts for the oldest process that has it.
     * Data adds up over programs. Code is held once for all that run the same `exe`, so of those
     * only the largest counts. `data_kib` is 0 if the share is unknown. */
    uint32_t data_kib, code_kib;
};

static inline uint32_t usage_point_kib(int64_t bytes)
{
    return (uint32_t)MIN_OF(MAX_OF(bytes, 0) / KIB, UINT32_MAX);
}

/* One successful exec, or a fork that never called exec. Measures are its own: they leave out its
 * children and earlier programs in the same process. */
struct program {
    const char *name; /* the program and what it works on: "cc1 tcp.c" */
    const char *exe;  /* interned: the file given to exec, so a script and not its interpreter */
    const char *cwd;  /* interned; NULL if unknown, as is `exe` */
    /* Interned: what its scheduler calls its work, such as a test or a package; or NULL. */
    const char *label;
    const char *argv; /* `argc` strings end to end, each with its NUL; see program_next_arg */
    const struct usage_point *points; /* in time order; a short program has none */
    struct timings *timings;          /* NULL unless it wrote a time trace */
    int64_t start_us, end_us;
    int64_t user_us, system_us, cpu_wait_us;
    int64_t max_rss_bytes, read_bytes, write_bytes;
    uint32_t argc;
    uint32_t point_count;
    uint32_t first_access, access_count; /* in the build's `accesses`; see FOR_EACH_ACCESS */
    uint32_t reads;                      /* an index in the build's `read_sets`, or NO_READS */
    uint32_t unknown_keys; /* an index in the build's `unknown.slices`, or NO_UNKNOWN_KEYS */
    uint32_t parent;       /* index of the program that started it, below its own; or NO_PROGRAM */
    int32_t pid;
    uint8_t ending; /* enum ending */
    uint8_t status;
    uint8_t seen;  /* enum seen */
    bool forked;   /* never called exec: `exe` and `argv` are those of the program it copied */
    bool in_place; /* took over its parent's process by exec */
    bool piped;    /* its standard output was a pipe, and not the one that its parent had */
    bool orphan;   /* the program that started it is not in the trace, so `parent` is a guess */
    uint16_t invocation; /* index in the build's `invocations`, the same as its parent's; 0 unless
                            merged */
};

enum measure_unit {
    MEASURE_IN_US,
    MEASURE_IN_BYTES,
};

struct measure {
    const char *key;   /* in a slice's args; it ends with its unit */
    const char *label; /* for people */
    enum measure_unit unit;
    bool is_peak;  /* that of several programs is their largest, and not their sum */
    size_t offset; /* of its int64_t in `struct program` */
};

/* The trace's writer and reader, the page and the exports all go through this table, so a new
 * measure is a field above and a row here. */
static const struct measure program_measures[] = {
    {"user_us", "User time", MEASURE_IN_US, false, offsetof(struct program, user_us)},
    {"system_us", "System time", MEASURE_IN_US, false, offsetof(struct program, system_us)},
    {"max_rss_bytes", "Peak memory", MEASURE_IN_BYTES, true,
     offsetof(struct program, max_rss_bytes)},
    {"cpu_wait_us", "Waiting for a core", MEASURE_IN_US, false,
     offsetof(struct program, cpu_wait_us)},
    {"read_bytes", "Read from storage", MEASURE_IN_BYTES, false,
     offsetof(struct program, read_bytes)},
    {"write_bytes", "Written to storage", MEASURE_IN_BYTES, false,
     offsetof(struct program, write_bytes)},
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared */
#define FOR_EACH_MEASURE(name)                          \
    for (const struct measure *name = program_measures; \
         name < program_measures + ARRAY_LEN(program_measures); name++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* UNMEASURED if the program lacks it. */
static inline int64_t measure_get(const struct measure *measure, const struct program *program)
{
    return *(const int64_t *)((const char *)program + measure->offset);
}

static inline int64_t *measure_field(const struct measure *measure, struct program *program)
{
    return (int64_t *)((char *)program + measure->offset);
}

/* A program with no parent and nothing measured. */
struct program program_blank(void);
/* User plus system time; 0 if unmeasured. */
int64_t program_cpu_us(const struct program *program);
/* Moves it in time. Its usage points become a copy in `pool`. */
void program_shift(struct program *program, int64_t shift_us, struct pool *pool);
const char *program_next_arg(const char *arg);
/* The bytes of `argv`, with every NUL. */
size_t program_argv_size(const struct program *program);
/* The signal that ended it, or that a shell's exit code stands for; or 0. */
int ending_signal(enum ending ending, int status);
