#include "cli/answers/diff/diff.h"

#include "cli/answers/diff/diff_causes.h"
#include "cli/answers/diff/job.h"
#include "cli/answers/diff/step_match.h"
#include "shared/base/median.h"

#include <math.h>
#include <stdlib.h>

/* A change is noise up to a floor, plus a share, plus a term in the square root of the seconds:
 * disturbances average out over a long step. */
#define CPU_FLOOR_US (50 * US_PER_MS)
#define WAIT_FLOOR_US (100 * US_PER_MS)
#define NOISE_SHARE 0.15
#define NOISE_PER_ROOT_SECOND 0.15
#define MEMORY_FLOOR_BYTES (16 * MIB)
#define MEMORY_SHARE 0.2

/* If the typical step changed by more than this factor, the cause is not taken to be the machine.
 */
#define LARGEST_DRIFT 1.5
#define LARGEST_SCATTER 1.25
#define SHORTEST_SAMPLE_US (10 * US_PER_MS)
#define FEWEST_SAMPLES 8
/* Polling may have missed a shorter step in the other build. */
#define SURELY_POLLED_US (10 * US_PER_MS)

static void prepare_side(struct diff *diff, struct diff_side *side, const char *label)
{
    const char *trouble = job_find_gap(side->build, &diff->pool);

    side->totals = totals_of(side->build);
    steps_find(side->build, &side->steps);
    side->keys = step_keys_find(side->build, &side->steps, &diff->pool);
    if (trouble || (trouble = job_find_failure(side->build, &diff->pool)))
        *ARRAY_PUSH(&diff->caveats) = pool_printf(&diff->pool, "the %s build %s", label, trouble);
}

static void find_differences(struct diff *diff)
{
    struct differ differ = {{diff->old.build, .steps = &diff->old.steps},
                            {diff->new.build, .steps = &diff->new.steps},
                            .pool = &diff->pool};

    diff->differences = pool_alloc(&diff->pool, diff->new.steps.count, sizeof *diff->differences);
    differ_open(&differ);
    for (uint32_t i = 0; i < diff->new.steps.count; i++) {
        if (diff->partners[i] != NO_STEP)
            diff->differences[i] = differ_compare(&differ, diff->partners[i], i);
        diff->unchanged += diff->differences[i].kind == DIFFERENCE_NONE;
    }
    differ_close(&differ);
}

struct ratios {
    double *items;
    size_t count, capacity;
};

static struct ratios find_ratios(const struct diff *diff, bool only_unchanged)
{
    struct ratios ratios = {0};

    for (size_t i = 0; i < diff->new.steps.count; i++) {
        int64_t before =
            diff->partners[i] == NO_STEP ? 0 : diff->old.steps.items[diff->partners[i]].cpu_us;
        int64_t after = diff->new.steps.items[i].cpu_us;

        if (MIN_OF(before, after) >= SHORTEST_SAMPLE_US &&
            !(only_unchanged && diff->differences[i].kind > DIFFERENCE_NONE))
            *ARRAY_PUSH(&ratios) = (double)after / (double)before;
    }
    mem_sort(ratios.items, ratios.count, sizeof *ratios.items, median_compare);
    return ratios;
}

/* Only steps with no known difference say anything of the machine. */
static void find_drift(struct diff *diff)
{
    struct ratios all = find_ratios(diff, false), ratios = find_ratios(diff, true);

    diff->typical_ratio = all.count >= FEWEST_SAMPLES ? all.items[all.count / 2] : 0;
    diff->drift = diff->scatter_up = diff->scatter_down = 1;
    if (ratios.count >= FEWEST_SAMPLES) {
        size_t tenth = MAX_OF(ratios.count / 10, 1);
        double typical = ratios.items[ratios.count / 2];

        if (typical <= LARGEST_DRIFT && typical >= 1 / LARGEST_DRIFT)
            diff->drift = typical;
        /* Each is read from the opposite half, so that real changes do not excuse themselves. */
        diff->scatter_up = MIN_OF(typical / ratios.items[tenth], LARGEST_SCATTER);
        diff->scatter_down =
            MIN_OF(ratios.items[ratios.count - 1 - tenth] / typical, LARGEST_SCATTER);
    }
    free(all.items);
    free(ratios.items);
}

/* The machine only excuses a change: a step that stayed as it was is never reported. */
static bool exceeds_noise(const struct change *change, double excuse, int64_t floor_us)
{
    double low = (double)MIN_OF(change->before, change->after) * MAX_OF(excuse, 1);
    double noise =
        (double)floor_us + NOISE_SHARE * low + NOISE_PER_ROOT_SECOND * sqrt(low * (double)US_PER_S);

    return (double)MAX_OF(change->before, change->after) > low + noise;
}

static int64_t own_wall_us(const struct step *step)
{
    int64_t wall_us = step_wall_us(step) - (step->drives ? step->nested_us : 0);

    return MAX_OF(wall_us - MAX_OF(step->cpu_wait_us, 0), 0);
}

/* The steps of a nested scheduler answer for the time that its wrapper waits. */
bool diff_step_waits(const struct step *step)
{
    return !step->wraps_scheduler && own_wall_us(step) / 2 > step->cpu_us;
}

int64_t diff_step_time_us(const struct step *step, enum metric metric)
{
    return metric == METRIC_WALL ? own_wall_us(step) : step->cpu_us;
}

static int64_t size_of(const struct change *change)
{
    return llabs(change->after - change->before);
}

/* Noise averages out over the steps that share a cause, so each need not pass it alone. */
static bool follows_its_cause(const struct diff *diff, const struct change *change)
{
    uint32_t index = diff->cause_of_step[change->new_step];
    const struct diff_cause *cause = index == NO_CAUSE ? NULL : &diff->causes.items[index];

    if (!cause || cause->difference.kind == DIFFERENCE_NONE ||
        (cause->after_us > cause->before_us) != (change->after > change->before))
        return false;

    struct change shared = {.before = cause->before_us, .after = cause->after_us};
    return exceeds_noise(&shared, shared.after > shared.before ? diff->drift : 1 / diff->drift,
                         CPU_FLOOR_US) &&
           (double)size_of(change) > NOISE_SHARE * (double)MIN_OF(change->before, change->after) &&
           size_of(change) >= SHORTEST_SAMPLE_US;
}

static void compare_step(struct diff *diff, uint32_t old_step, uint32_t new_step)
{
    const struct step *old = &diff->old.steps.items[old_step];
    const struct step *new = &diff->new.steps.items[new_step];
    struct change cpu = {old_step, new_step, METRIC_CPU, old->cpu_us, new->cpu_us};
    struct change wall = {old_step, new_step, METRIC_WALL, own_wall_us(old), own_wall_us(new)};
    struct change memory = {old_step, new_step, METRIC_MEMORY, old->max_rss_bytes,
                            new->max_rss_bytes};
    const struct step *longer = wall.after > wall.before ? new : old;
    double excuse =
        cpu.after > cpu.before ? diff->scatter_up * diff->drift : diff->scatter_down / diff->drift;
    const struct change *time =
        exceeds_noise(&cpu, excuse, CPU_FLOOR_US) || follows_its_cause(diff, &cpu) ? &cpu : NULL;

    /* Where cores were short, some of the wait for one went unmeasured. */
    if (diff_step_waits(longer) && (!time || size_of(&wall) / 2 > size_of(&cpu)) &&
        exceeds_noise(&wall, 1, WAIT_FLOOR_US + MAX_OF(longer->cpu_wait_us, 0)))
        time = &wall;
    if (time)
        *ARRAY_PUSH(&diff->changes[time->after > time->before ? CHANGE_SLOWER : CHANGE_FASTER]) =
            *time;
    if (memory.before >= 0 && memory.after - memory.before > MEMORY_FLOOR_BYTES &&
        (double)memory.after > (double)memory.before * (1 + MEMORY_SHARE))
        *ARRAY_PUSH(&diff->changes[CHANGE_BIGGER]) = memory;
}

static void add_unmatched(struct diff *diff, enum change_kind kind, uint32_t index)
{
    const struct diff_side *side = kind == CHANGE_ADDED ? &diff->new : &diff->old;
    const struct step *step = &side->steps.items[index];
    enum metric metric = diff_step_waits(step) ? METRIC_WALL : METRIC_CPU;
    int64_t time_us = diff_step_time_us(step, metric);

    if (side->build->programs.items[step->first].seen == SEEN_POLL && time_us < SURELY_POLLED_US)
        return;
    *ARRAY_PUSH(&diff->changes[kind]) = kind == CHANGE_ADDED
                                            ? (struct change){NO_STEP, index, metric, 0, time_us}
                                            : (struct change){index, NO_STEP, metric, time_us, 0};
}

static int compare_changes(const void *left, const void *right)
{
    const struct change *a = left, *b = right;

    if (size_of(a) != size_of(b))
        return COMPARE(size_of(b), size_of(a));
    return a->new_step != b->new_step ? COMPARE(a->new_step, b->new_step)
                                      : COMPARE(a->old_step, b->old_step);
}

void diff_make(struct diff *diff)
{
    prepare_side(diff, &diff->old, "old");
    prepare_side(diff, &diff->new, "new");

    const char *mismatch = job_find_mismatch(diff->old.build, diff->new.build, &diff->pool);
    if (mismatch)
        *ARRAY_PUSH(&diff->caveats) = mismatch;

    diff->partners = step_match(&diff->old.keys, &diff->new.keys);

    bool *is_kept = mem_alloc(diff->old.steps.count, sizeof *is_kept);

    for (uint32_t i = 0; i < diff->new.steps.count; i++) {
        if (diff->partners[i] == NO_STEP)
            add_unmatched(diff, CHANGE_ADDED, i);
        else
            is_kept[diff->partners[i]] = true;
        diff->matched += diff->partners[i] != NO_STEP;
    }
    for (uint32_t i = 0; i < diff->old.steps.count; i++)
        if (!is_kept[i])
            add_unmatched(diff, CHANGE_REMOVED, i);
    find_differences(diff);
    find_drift(diff);
    diff_causes_find(diff);
    for (uint32_t i = 0; i < diff->new.steps.count; i++)
        if (diff->partners[i] != NO_STEP)
            compare_step(diff, diff->partners[i], i);
    for (size_t kind = 0; kind < CHANGE_KIND_COUNT; kind++)
        mem_sort(diff->changes[kind].items, diff->changes[kind].count, sizeof(struct change),
                 compare_changes);
    free(is_kept);
}

void diff_free(struct diff *diff)
{
    for (size_t kind = 0; kind < CHANGE_KIND_COUNT; kind++)
        free(diff->changes[kind].items);
    free(diff->partners);
    free(diff->caveats.items);
    free(diff->causes.items);
    steps_free(&diff->old.steps);
    steps_free(&diff->new.steps);
    pool_free(&diff->pool);
}
