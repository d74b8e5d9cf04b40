/* counter: a quantity sampled over time. A value holds until the next one. */
#pragma once

#include "shared/base/memory.h"

/* The build's own counters. The machine's are named in counter_names.h. */
#define COUNTER_BUILD_CORES "build.cores"
#define COUNTER_BUILD_MEMORY "build.memory"
#define COUNTER_BUILD_JOBS "build.jobs"

struct counter_kind {
    const char *name;     /* "cpu.user" */
    const char *category; /* "system" */
    const char *unit;     /* "percent" */
    bool is_integer;
};

struct counter_point {
    int64_t time_us;
    double value; /* finite */
};

struct counter {
    struct counter_kind kind;
    ARRAY(struct counter_point) points; /* in time order */
    int64_t bucket_us;                  /* the resolution that thinning has come to; 0 before any */
};

/* Appends a point, no earlier than the last. A counter that grows too long is thinned to the lowest
 * and highest point in each bucket of time, so its size is bounded and every peak is kept. */
void counter_add(struct counter *counter, int64_t time_us, double value);
/* Leaves the lowest and the highest point in each bucket of time. */
void counter_keep_extremes(struct counter *counter, int64_t bucket_us);
/* The value that holds at that time; `otherwise` before the first point or for a NULL counter. */
double counter_at(const struct counter *counter, int64_t time_us, double otherwise);
/* The first of the highest points; NULL for an empty or NULL counter. */
const struct counter_point *counter_peak(const struct counter *counter);
/* Whether it measures the build, and not its machine. */
bool counter_is_builds_own(const struct counter *counter);
