/* diff: what changed between two builds, less what is only noise. */
#pragma once

#include "cli/answers/diff/difference.h"
#include "cli/answers/metric.h"
#include "shared/graph/keys/step_key.h"

#define NO_CAUSE MAP_ABSENT

enum change_kind {
    CHANGE_SLOWER,
    CHANGE_FASTER,
    CHANGE_ADDED,
    CHANGE_REMOVED,
    CHANGE_BIGGER,
    CHANGE_KIND_COUNT,
};

struct change {
    uint32_t old_step, new_step; /* one may be NO_STEP */
    enum metric metric;          /* a step's wall time is less its wait for a core */
    int64_t before, after;       /* microseconds or bytes; 0 where there is no step */
};

/* One reason for a change, with all the steps that share it. */
struct diff_cause {
    struct difference difference; /* of kind DIFFERENCE_NONE for the machine */
    const char *message;
    size_t step_count;
    int64_t before_us, after_us;
    uint32_t step; /* the one that changed most; of the old build if it `is_removal` */
    bool is_removal;
    int64_t step_change_us;
};

struct diff_side {
    const struct build *build;
    const char *path;
    struct totals totals;
    struct steps steps;
    struct step_keys keys;
};

/* It points into itself, so it must not be copied. */
struct diff {
    struct diff_side old, new;
    ARRAY(struct change) changes[CHANGE_KIND_COUNT]; /* each with the largest first */
    ARRAY(struct diff_cause) causes;                 /* the largest first */
    uint32_t *partners;                              /* by new step: the old one, or NO_STEP */
    struct difference *differences; /* by new step; unknown for one that was added */
    uint32_t *cause_of_step; /* by new step: the listed cause that it counts for, or NO_CAUSE */
    size_t matched;          /* steps in both builds */
    size_t unchanged;        /* those with the same command and inputs */
    double typical_ratio;    /* the median of new over old CPU time; 0 if there are too few steps */
    double drift;            /* the part of that which is put down to the machine; 1 for none */
    double scatter_up, scatter_down; /* by what factor steps stray from it by chance */
    ARRAY(const char *) caveats; /* why the totals cannot be compared: a build failed or was cut */
    struct pool pool;
};

/* The caller sets each side's `build` and `path`, which must outlive it, and zeroes the rest. */
void diff_make(struct diff *diff);
void diff_free(struct diff *diff);
/* Whether it is compared by its wall time, as a download is. */
bool diff_step_waits(const struct step *step);
/* Its CPU time, or its wall time less its wait for a core. */
int64_t diff_step_time_us(const struct step *step, enum metric metric);
