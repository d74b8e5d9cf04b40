/* finding: one thing that is wrong with a build, and what to try. */
#pragma once

#include "shared/base/pool.h"

struct finding {
    const char *kind;    /* "serial_phase" */
    const char *message; /* sentences that name the step; they hold the build's raw text */
    const char *advice;
    int64_t saving_us;   /* the wall time at stake; UNMEASURED if it is not about time */
    uint32_t step;       /* or NO_STEP */
    uint32_t other_step; /* of a race; or NO_STEP */
    uint32_t program;    /* what it is about, if that is in no step; or NO_PROGRAM */
    uint16_t invocation; /* in a merged build, the one that it is about */
    bool is_failure;     /* or a race, which makes some runs fail */
    bool is_unsure;      /* its saving comes from a replay that cannot be trusted */
};

struct findings {
    ARRAY(struct finding) list; /* failures first, then by the time at stake */
    struct pool pool;
};
