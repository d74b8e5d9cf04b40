/* report: every answer about one build. Views only format it. */
#pragma once

#include "cli/analysis/findings/findings.h"
#include "cli/analysis/report/report_functions.h"

struct totals {
    int64_t wall_us, cpu_us;
    double parallelism; /* their ratio */
    int64_t active_us;  /* the wall time, less that between the invocations of a merged build */
    bool is_merged;
    /* The largest sampled sum of the build's memory on one host; or UNMEASURED. */
    int64_t peak_memory_bytes;
    int64_t peak_memory_at_us;
    uint32_t peak_memory_host;
};

/* All runs of one program, such as cc1. */
struct tool_total {
    const char *name;
    size_t count;
    int64_t cpu_us, weighted_us;
    int64_t max_rss_bytes; /* or UNMEASURED */
};

struct report {
    const struct build *build;
    struct totals totals;
    struct steps steps;
    struct graph graph;
    struct critical_path path;
    struct findings findings;
    ARRAY(struct tool_total) tools; /* the most CPU time first */
    struct totals *part_totals;     /* by part of a merged build */
    /* Empty until report_add_stacks. */
    struct call_tree call_trees[PROFILE_MEASURE_COUNT];
    struct functions hot_functions, allocators;
    struct pool pool;
};

struct totals totals_of(const struct build *build);
/* Whether the time between invocations is enough to be worth a mention. */
bool totals_have_gaps(const struct totals *totals);
/* The build must outlive the report. */
void report_make(const struct build *build, struct report *report);
/* Whether any call stack was sampled. */
bool report_has_stacks(const struct build *build);
/* Adds what the call stacks show. Symbolize the build first. */
void report_add_stacks(struct report *report);
void report_free(struct report *report);
