/* baseline: the runs that a build is compared with, and their median. */
#pragma once

#include "cli/answers/metric.h"

struct baseline_run {
    const struct build *build; /* NULL if it could not be read */
    const char *path;
    struct totals totals;
    const char *flaw; /* why it was left out, as words that follow its path; or NULL */
};

struct baseline {
    struct baseline_run *runs;
    size_t count;
    enum metric metric;
    const struct baseline_run *middle; /* the one to compare steps with */
    size_t used_count;
    int64_t median, lowest, highest; /* of the metric's total */
};

/* The caller sets the runs, of which at least one has a build, and the metric. Runs that cannot be
 * compared with `new` are left out, unless all are such. */
void baseline_settle(struct baseline *baseline, const struct build *new, struct pool *pool);
