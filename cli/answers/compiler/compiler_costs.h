/* compiler_costs: where the compilers' time went, over a whole build. Times are CPU time. */
#pragma once

#include "shared/tools/compile_phases.h"

enum {
    MOST_CHAINS = 3
};

/* The headers through which another was included, from the source down. */
struct include_chain {
    const char **headers;
    size_t length;
    uint32_t count; /* of compiles */
};

struct named_cost {
    const char *name;
    int64_t count, cpu_us;
    struct include_chain chains[MOST_CHAINS]; /* of a timed header: the most common first */
};

struct named_costs {
    struct named_cost *items; /* the costliest first */
    size_t count, capacity;
};

struct compiler_costs {
    struct compile_phases phases; /* all zeros if nothing shows them */
    size_t compile_count, timed_count;
    bool has_samples;
    /* With no time trace, headers are ranked by their sizes, each without what it includes. */
    bool headers_are_estimated;
    /* By kind. Those of TIMING_PHASE are the linkers'. */
    struct named_costs lists[TIMING_KIND_COUNT];
};

/* All of it is in `pool`. */
void compiler_costs_find(const struct build *build, struct compiler_costs *costs,
                         struct pool *pool);
