/* findings: what is wrong with a build, and what to try. A false finding costs more trust than a
 * missed one, so a healthy build has none. */
#pragma once

#include "shared/analysis/critical.h"

struct finding {
    const char *kind;    /* "serial_phase" */
    const char *message; /* sentences that name the step; they hold the build's raw text */
    const char *advice;
    int64_t saving_us; /* the wall time at stake; UNMEASURED if it is not about time */
    uint32_t step;     /* or NO_STEP */
    uint16_t part;     /* the invocation of a merged build that it is about */
    bool is_failure;
};

struct findings {
    ARRAY(struct finding) list; /* failures first, then by the time at stake */
    struct pool pool;
};

void findings_find(const struct build *build, const struct steps *steps, const struct graph *graph,
                   const struct critical_path *path, struct findings *findings);
void findings_free(struct findings *findings);
