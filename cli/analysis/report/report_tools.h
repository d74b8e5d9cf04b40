/* tools: what each program cost, over all its runs. */
#pragma once

#include "shared/analysis/steps.h"

/* All runs of one program, such as cc1. */
struct tool_total {
    const char *name;
    size_t count;
    int64_t cpu_us, weighted_us;
    int64_t max_rss_bytes; /* or UNMEASURED */
};

/* The most CPU time first. Free `items`. */
struct tool_totals {
    struct tool_total *items;
    size_t count, capacity;
};

/* Fills an empty list. */
void tools_total(const struct build *build, const struct steps *steps, struct pool *names,
                 struct tool_totals *tools);
