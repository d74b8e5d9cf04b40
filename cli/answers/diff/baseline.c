#include "cli/answers/diff/baseline.h"

#include "cli/answers/diff/job.h"

#include <stdlib.h>

static int compare_runs(const void *left, const void *right, void *context)
{
    const struct baseline_run *const *a = left, *const *b = right;
    enum metric metric = *(const enum metric *)context;

    return COMPARE(metric_total(metric, &(*a)->totals), metric_total(metric, &(*b)->totals));
}

static void find_flaw(struct baseline_run *run, enum metric metric, const struct build *new,
                      struct pool *pool)
{
    run->totals = totals_of(run->build);
    if (!(run->flaw = job_find_gap(run->build, pool)))
        run->flaw = job_find_failure(run->build, pool);
    if (!run->flaw && job_find_mismatch(run->build, new, pool))
        run->flaw = "ran other commands";
    if (!run->flaw && metric_total(metric, &run->totals) <= 0)
        run->flaw = "did not measure that total";
}

void baseline_settle(struct baseline *baseline, const struct build *new, struct pool *pool)
{
    struct baseline_run **used = pool_alloc(pool, baseline->count, sizeof(struct baseline_run *));
    struct baseline_run *last_read = NULL;
    size_t count = 0;

    for (struct baseline_run *run = baseline->runs; run < baseline->runs + baseline->count; run++) {
        if (run->build)
            find_flaw(last_read = run, baseline->metric, new, pool);
        if (!run->flaw)
            used[count++] = run;
    }
    if (count == 0 && last_read) {
        last_read->flaw = NULL; /* the diff's own caveats say it */
        used[count++] = last_read;
    }
    if (count == 0)
        return;
    qsort_r(used, count, sizeof(struct baseline_run *), compare_runs, &baseline->metric);
    baseline->used_count = count;
    baseline->middle = used[(count - 1) / 2];
    baseline->lowest = metric_total(baseline->metric, &used[0]->totals);
    baseline->highest = metric_total(baseline->metric, &used[count - 1]->totals);
    baseline->median = (metric_total(baseline->metric, &baseline->middle->totals) +
                        metric_total(baseline->metric, &used[count / 2]->totals)) /
                       2;
}
