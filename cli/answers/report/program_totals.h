/* program_totals: what each program cost, over all its runs. */
#pragma once

#include "shared/graph/steps.h"

/* All runs of one program, such as cc1. */
struct program_total {
    const char *name;
    size_t count;
    int64_t cpu_us, weighted_us;
    int64_t scheduling_us; /* the part of its CPU time that is in no step */
    int64_t max_rss_bytes; /* or UNMEASURED */
};

/* The most CPU time first. Free `items` and `names`. */
struct program_totals {
    struct program_total *items;
    size_t count, capacity;
    struct pool names;
};

/* Fills an empty list. */
void program_totals_find(const struct build *build, const struct steps *steps,
                         struct program_totals *programs);
