/* gate: whether a build grew by more than a limit, against one or more runs of a baseline. */
#pragma once

#include "cli/answers/diff/baseline.h"
#include "cli/answers/diff/diff.h"

enum verdict {
    VERDICT_PASSED,
    VERDICT_EXCEEDED,
    VERDICT_UNKNOWN,
};

struct gate {
    double limit_percent;
    enum verdict verdict;
    const char *reason;      /* in the diff's pool */
    bool is_within_baseline; /* some run of the baseline had a total as high */
};

/* The diff's old build is the baseline's middle run. */
struct gate gate_judge(struct diff *diff, const struct baseline *baseline, double limit_percent);
