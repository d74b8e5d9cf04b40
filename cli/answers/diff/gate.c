#include "cli/answers/diff/gate.h"

#include "cli/answers/diff/job.h"
#include "cli/answers/report/curve.h"
#include "shared/model/counter_names.h"

#include <math.h>
#include <stdlib.h>

/* Of its CPU time, how much longer a build must have waited for cores to count as more crowded. */
#define CROWDING 0.1
/* Other work that kept this many cores busy counts too. */
#define OTHERS_CORES 0.25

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

static double share_waited(const struct diff_side *side)
{
    int64_t wait_us = 0;

    for (size_t i = 0; i < side->steps.count; i++)
        wait_us += side->steps.items[i].cpu_wait_us;
    return (double)wait_us / (double)MAX_OF(side->totals.cpu_us, 1);
}

static double percent_of_machine(const struct build *build, const char *name)
{
    struct curve curve = {build_find_counter(build, name), build->end_us, .looks_back = true,
                          .build = build};

    return curve_exists(&curve) ? curve_mean(&curve) : 0;
}

static bool was_crowded(const struct diff *diff)
{
    const struct build *build = diff->new.build;
    double busy_percent = percent_of_machine(build, COUNTER_CPU_USER) +
                          percent_of_machine(build, COUNTER_CPU_SYSTEM) +
                          percent_of_machine(build, COUNTER_CPU_STOLEN);
    double own_cores =
        (double)diff->new.totals.cpu_us / (double)MAX_OF(diff->new.totals.active_us, 1);

    return share_waited(&diff->new) > share_waited(&diff->old) + CROWDING ||
           busy_percent / 100 * (double)build->host.machine_cores > own_cores + OTHERS_CORES;
}

/* Cores share caches and units, so other work makes the same steps take more CPU time too. */
static bool is_only_the_machine(const struct diff *diff, enum metric metric, double limit_percent)
{
    double ratio = (double)diff->new.totals.cpu_us / (double)MAX_OF(diff->old.totals.cpu_us, 1);

    return metric != METRIC_MEMORY && diff->unchanged == diff->new.steps.count &&
           diff->unchanged == diff->old.steps.count && diff->changes[CHANGE_SLOWER].count == 0 &&
           ratio <= MAX_OF(diff->drift, 1) * diff->scatter_up *(1 + limit_percent / 100) &&
           was_crowded(diff);
}

/* A new build that stopped early and is over the limit all the same has grown for sure. */
static bool is_surely_lower_bound(struct diff *diff)
{
    const struct build *new = diff->new.build;

    return diff->caveats.count == 1 && !new->omission && !diff->new.totals.is_partial &&
           (!new->complete || build_failed(new));
}

struct gate gate_judge(struct diff *diff, const struct baseline *baseline, double limit_percent)
{
    static const char *const titles[METRIC_COUNT] = {"CPU time", "wall time", "peak memory"};
    const char *title = titles[baseline->metric];
    int64_t before = baseline->median, after = metric_total(baseline->metric, &diff->new.totals);
    struct gate gate = {limit_percent, VERDICT_UNKNOWN, NULL};

    if (before <= 0 || after <= 0) {
        gate.reason = pool_printf(&diff->pool, "%s was not measured in the %s build", title,
                                  before <= 0 ? "old" : "new");
        return gate;
    }

    double percent = 100 * (double)(after - before) / (double)before;
    bool is_over = percent > limit_percent;
    if (diff->caveats.count > 0 && !(is_over && is_surely_lower_bound(diff))) {
        gate.reason = diff->caveats.items[0];
    } else if (is_over && is_only_the_machine(diff, baseline->metric, limit_percent)) {
        gate.verdict = VERDICT_PASSED;
        gate.reason = pool_printf(&diff->pool,
                                  "%s rose by %.1f%%, but the same commands read the same inputs, "
                                  "and all slowed alike on a busy machine",
                                  title, percent);
    } else {
        gate.verdict = is_over ? VERDICT_EXCEEDED : VERDICT_PASSED;
        gate.reason = pool_printf(
            &diff->pool, "%s %s by %.1f%%%s, %s the limit of %g%%", title,
            percent < 0 ? "fell" : "rose", fabs(percent),
            baseline->used_count > 1
                ? pool_printf(&diff->pool, " from the median of %zu runs", baseline->used_count)
                : "",
            is_over ? "above" : "within", limit_percent);
    }
    return gate;
}
