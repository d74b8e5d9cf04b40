/* totals: the figures of a build as a whole. */
#pragma once

#include "shared/model/build.h"

struct totals {
    int64_t wall_us, cpu_us;
    double parallelism; /* their ratio */
    int64_t active_us;  /* the wall time, less that between the invocations of a merged build */
    bool is_partial;    /* a server outside the build did some of its work */
    bool is_merged;
    /* The most memory that the build is known to have held on one host; or UNMEASURED. */
    int64_t peak_memory_bytes;
    int64_t peak_memory_at_us;
    uint32_t peak_memory_host;
    /* If no sample saw that peak, the program whose own peak shows it; else NO_PROGRAM. */
    uint32_t peak_memory_program;
};

struct totals totals_of(const struct build *build);
/* Whether the time between invocations is enough to be worth a mention. */
bool totals_have_gaps(const struct totals *totals);
