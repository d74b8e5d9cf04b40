/* proc_support: made-up /proc trees, and a record of what a sample emitted. */
#pragma once

#include "shared/base/pool.h"
#include "shared/proc/machine.h"

#include <math.h>

struct emitted {
    struct counter_kind kind;
    double value;
};

/* A temporary folder, and a machine that reads it as /proc. */
struct fake_proc {
    char folder[64];
    struct pool pool;
    struct machine *machine;
    struct counter_sink sink;
    ARRAY(struct emitted) values; /* of the latest sample */
    int64_t now_ns;
};

/* Expects the latest sample to hold this value; ABSENT expects it to lack the counter. */
#define CHECK_COUNTER(fake, name, expected) \
    fake_proc_check(fake, name, expected, __FILE__, __LINE__)
#define ABSENT NAN

/* Without a `proc_dir` in the options, the machine reads the temporary folder. */
void fake_proc_open(struct fake_proc *fake, struct machine_options options);
const char *fake_proc_path(struct fake_proc *fake, const char *name);
/* Replaces the file, or removes it if `text` is NULL. */
void fake_proc_write(struct fake_proc *fake, const char *name, const char *text);
/* Takes a sample that many seconds after the one before. */
void fake_proc_sample(struct fake_proc *fake, double elapsed_s);
/* NULL if the latest sample lacks it. */
const struct emitted *fake_proc_find(const struct fake_proc *fake, const char *name);
void fake_proc_check(const struct fake_proc *fake, const char *name, double expected,
                     const char *file, unsigned line);
void fake_proc_close(struct fake_proc *fake);
