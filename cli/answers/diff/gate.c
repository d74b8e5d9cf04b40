#include "cli/answers/diff/gate.h"

#include "cli/answers/diff/job.h"
#include "cli/answers/machine_load.h"
#include "shared/model/counter_names.h"

#include <math.h>

/* Of its CPU time, how much longer a build must have waited for cores to count as more crowded. */
#define CROWDING 0.1
/* Other work that kept this many cores busy counts too. */
#define OTHERS_CORES 0.25
/* How much two runs may differ on a machine that was as busy for both. */
#define LARGEST_RATIO_IF_AS_BUSY 1.25
#define LEAST_MISSING_WORK_US (100 * US_PER_MS)

static double share_waited(const struct diff_side *side)
{
    int64_t wait_us = 0;

    for (size_t i = 0; i < side->steps.count; i++)
        wait_us += side->steps.items[i].cpu_wait_us;
    return (double)wait_us / (double)MAX_OF(side->totals.cpu_us, 1);
}

static double cores_of_others(const struct diff_side *side)
{
    const struct build *build = side->build;
    double percent =
        machine_load_percent(build) + machine_load_mean(build, COUNTER_CPU_STOLEN, 100);
    double own_cores = (double)side->totals.cpu_us / (double)MAX_OF(side->totals.active_us, 1);

    return MAX_OF(percent / 100 * (double)build->host.machine_cores - own_cores, 0);
}

/* That of the shells, compiler drivers and schedulers around each step's main program. */
static double helpers_cpu_us(const struct diff_side *side)
{
    int64_t cpu_us = side->totals.cpu_us;

    for (size_t i = 0; i < side->steps.count; i++)
        cpu_us -= program_cpu_us(&side->build->programs.items[side->steps.items[i].main]);
    return (double)MAX_OF(cpu_us, 1);
}

/* Cores share caches and units, so other work makes the same steps take more CPU time too. */
static bool is_only_the_machine(const struct diff *diff, double ratio, double limit_percent)
{
    if (diff->unchanged != diff->new.steps.count || diff->unchanged != diff->old.steps.count ||
        diff->changes[CHANGE_SLOWER].count > 0 ||
        ratio > MAX_OF(diff->drift, 1) * diff->scatter_up *(1 + limit_percent / 100))
        return false;

    double others = cores_of_others(&diff->new);
    /* A new compiler or a variable would not have slowed the helpers by half as much too. */
    bool slowed_all = helpers_cpu_us(&diff->new) / helpers_cpu_us(&diff->old) >= sqrt(ratio);
    return share_waited(&diff->new) > share_waited(&diff->old) + CROWDING ||
           others > cores_of_others(&diff->old) + OTHERS_CORES ||
           (others > OTHERS_CORES && (ratio <= LARGEST_RATIO_IF_AS_BUSY || slowed_all));
}

/* A new build that stopped early and is over the limit all the same has grown for sure. One that
 * still runs is not judged. */
static bool is_surely_lower_bound(struct diff *diff)
{
    const struct build *old = diff->old.build, *new = diff->new.build;
    bool still_runs = new->is_cut_short && !new->file_ends_early;

    return !job_find_gap(old, &diff->pool) && !build_failed(old) && !new->omission && !still_runs &&
           !diff->new.totals.is_partial && (!new->complete || build_failed(new)) &&
           job_is_part_of(new, old);
}

/* As `make clean` is beside `make`. A target that was only renamed keeps its steps. */
static bool is_other_work(const struct diff *diff)
{
    int64_t removed_us = 0;

    for (size_t i = 0; i < diff->changes[CHANGE_REMOVED].count; i++)
        removed_us += diff->old.steps.items[diff->changes[CHANGE_REMOVED].items[i].old_step].cpu_us;
    return removed_us > MAX_OF(diff->old.totals.cpu_us / 2, LEAST_MISSING_WORK_US) &&
           job_key(diff->old.build) != job_key(diff->new.build);
}

/* Why a total within the limit would prove nothing; or NULL. */
static const char *find_false_pass(const struct diff *diff, enum metric metric)
{
    if (metric == METRIC_CPU && machine_load_hides_build(diff->new.build))
        return "the new trace lacks much of its build's CPU time";
    return is_other_work(diff) ? "the new build ran another command, without most of the old "
                                 "one's work"
                               : NULL;
}

struct gate gate_judge(struct diff *diff, const struct baseline *baseline, double limit_percent)
{
    enum metric metric = baseline->metric;
    const char *words = metric_names[metric].words;
    int64_t before = baseline->median, after = metric_total(metric, &diff->new.totals);
    struct gate gate = {limit_percent, VERDICT_UNKNOWN,
                        .is_within_baseline = after <= baseline->highest};

    if (before <= 0 || after <= 0) {
        gate.reason = pool_printf(&diff->pool, "%s was not measured in the %s build", words,
                                  before <= 0 ? "old" : "new");
        return gate;
    }

    double percent = 100 * (double)(after - before) / (double)before;
    bool is_over = percent > limit_percent;
    if (diff->caveats.count > 0 && !(is_over && is_surely_lower_bound(diff)))
        gate.reason = diff->caveats.items[0];
    else if (!is_over)
        gate.reason = find_false_pass(diff, metric);
    if (gate.reason)
        return gate;

    if (is_over && diff->caveats.count == 0 && metric != METRIC_MEMORY &&
        is_only_the_machine(diff, (double)after / (double)before, limit_percent)) {
        gate.verdict = VERDICT_PASSED;
        gate.reason = pool_printf(&diff->pool,
                                  "%s rose by %.1f%%, but the same commands read the same inputs, "
                                  "and all slowed alike on a busy machine",
                                  words, percent);
        return gate;
    }
    gate.verdict = is_over ? VERDICT_EXCEEDED : VERDICT_PASSED;
    gate.reason = pool_printf(
        &diff->pool, "%s %s by %.1f%%%s, %s the limit of %g%%", words,
        percent < 0 ? "fell" : "rose", fabs(percent),
        baseline->used_count > 1
            ? pool_printf(&diff->pool, " from the median of %zu runs", baseline->used_count)
            : "",
        is_over ? "above" : "within", limit_percent);
    return gate;
}
