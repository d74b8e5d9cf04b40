/* gate: whether a build grew by more than a limit, against one or more runs of a baseline. */
#pragma once

#include "cli/answers/diff/diff.h"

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

enum verdict {
    VERDICT_PASSED,
    VERDICT_EXCEEDED,
    VERDICT_UNKNOWN,
};

struct gate {
    double limit_percent;
    enum verdict verdict;
    const char *reason; /* in the diff's pool */
};

/* The caller sets the runs, of which at least one has a build, and the metric. Runs that cannot be
 * compared with `new` are left out, unless all are such. */
void baseline_settle(struct baseline *baseline, const struct build *new, struct pool *pool);
struct gate gate_judge(struct diff *diff, const struct baseline *baseline, double limit_percent);
