#include "cli/answers/diff/diff_causes.h"

#include "shared/base/numbering.h"
#include "shared/base/units.h"

#include <math.h>
#include <stdlib.h>

#define LEAST_CHANGE_US (20 * US_PER_MS)
#define LEAST_MACHINE_CHANGE_US (250 * US_PER_MS)

enum {
    LEAST_PERCENT = 1, /* of the old build's CPU time */
    LEAST_MACHINE_PERCENT = 10,
};

static const char only_in_new[] = "ran only in the new build";

const char *diff_cause_kind(const struct diff_cause *cause)
{
    static const char *const kinds[] = {
        [DIFFERENCE_NONE] = "machine",  [DIFFERENCE_COMMAND] = "command",
        [DIFFERENCE_INPUTS] = "inputs", [DIFFERENCE_CACHE] = "cache",
        [DIFFERENCE_STEPS] = "steps",
    };

    return kinds[cause->difference.kind];
}

static void add_change(struct diff *diff, struct map *numbers, struct difference difference,
                       const struct change *change)
{
    uint32_t index = numbering_of(numbers, (uintptr_t)difference.words);
    bool is_removal = change->new_step == NO_STEP;

    if (index >= diff->causes.count)
        *ARRAY_PUSH(&diff->causes) = (struct diff_cause){difference, .is_removal = is_removal};

    struct diff_cause *cause = &diff->causes.items[index];
    cause->step_count++;
    cause->before_us += change->before;
    cause->after_us += change->after;
    if (llabs(change->after - change->before) >= cause->step_change_us) {
        cause->step_change_us = llabs(change->after - change->before);
        cause->step = is_removal ? change->old_step : change->new_step;
    }
}

/* What a step waits for is no part of the machine's speed. */
static void add_pair(struct diff *diff, struct map *numbers, uint32_t old_step, uint32_t new_step)
{
    const struct step *old = &diff->old.steps.items[old_step],
                      *new = &diff->new.steps.items[new_step];
    struct difference difference = diff->differences[new_step];
    struct change change = {old_step, new_step, METRIC_CPU, old->cpu_us, new->cpu_us};

    if (difference.kind > DIFFERENCE_NONE && (diff_step_waits(old) || diff_step_waits(new))) {
        change.metric = METRIC_WALL;
        change.before = diff_step_time_us(old, METRIC_WALL);
        change.after = diff_step_time_us(new, METRIC_WALL);
    }
    if (difference.kind != DIFFERENCE_UNKNOWN)
        add_change(diff, numbers, difference, &change);
}

static int64_t size_of(const struct diff_cause *cause)
{
    return llabs(cause->after_us - cause->before_us);
}

static bool is_notable(const struct diff *diff, const struct diff_cause *cause)
{
    int64_t percent_us = diff->old.totals.cpu_us / 100;

    if (cause->difference.kind == DIFFERENCE_NONE)
        return size_of(cause) >=
               MAX_OF(percent_us * LEAST_MACHINE_PERCENT, LEAST_MACHINE_CHANGE_US);

    /* Steps that only kept pace with the unchanged ones did not change for this cause. */
    int64_t own_us = llabs(cause->after_us - llround((double)cause->before_us * diff->drift));
    return MIN_OF(size_of(cause), own_us) >= MAX_OF(percent_us * LEAST_PERCENT, LEAST_CHANGE_US);
}

static const char *message_of(struct diff *diff, const struct diff_cause *cause)
{
    const char *name = (cause->is_removal ? &diff->old : &diff->new)->steps.items[cause->step].name;
    const char *words = cause->difference.words;

    if (cause->difference.kind == DIFFERENCE_NONE)
        words = "had the same command, and inputs of the same size. That points to the machine, "
                "unless a variable changed, or a file's contents alone";
    if (cause->step_count == 1)
        return pool_printf(&diff->pool, "%s %s.", name, words);
    return pool_printf(&diff->pool, "%s steps, such as %s, %s.",
                       units_count((int64_t)cause->step_count).text, name, words);
}

static int compare_causes(const void *left, const void *right)
{
    const struct diff_cause *a = left, *b = right;

    return size_of(a) != size_of(b) ? COMPARE(size_of(b), size_of(a)) : COMPARE(a->step, b->step);
}

static void assign_steps(struct diff *diff)
{
    uint32_t *causes = pool_alloc(&diff->pool, diff->new.steps.count, sizeof *causes);
    struct map by_words = {0};

    for (uint32_t i = 0; i < diff->causes.count; i++)
        map_put(&by_words, (uintptr_t)diff->causes.items[i].difference.words, i);
    for (size_t i = 0; i < diff->new.steps.count; i++)
        causes[i] = diff->differences[i].kind == DIFFERENCE_UNKNOWN
                        ? NO_CAUSE
                        : map_get(&by_words, (uintptr_t)diff->differences[i].words);
    for (size_t i = 0; i < diff->changes[CHANGE_ADDED].count; i++)
        causes[diff->changes[CHANGE_ADDED].items[i].new_step] =
            map_get(&by_words, (uintptr_t)only_in_new);
    map_free(&by_words);
    diff->cause_of_step = causes;
}

void diff_causes_find(struct diff *diff)
{
    struct map numbers = {0};
    size_t kept = 0;

    for (uint32_t i = 0; i < diff->new.steps.count; i++)
        if (diff->partners[i] != NO_STEP)
            add_pair(diff, &numbers, diff->partners[i], i);
    for (enum change_kind kind = CHANGE_ADDED; kind <= CHANGE_REMOVED; kind++)
        for (size_t i = 0; i < diff->changes[kind].count; i++)
            add_change(diff, &numbers,
                       (struct difference){DIFFERENCE_STEPS, kind == CHANGE_ADDED
                                                                 ? only_in_new
                                                                 : "ran only in the old build"},
                       &diff->changes[kind].items[i]);
    for (size_t i = 0; i < diff->causes.count; i++) {
        struct diff_cause cause = diff->causes.items[i];

        if (!is_notable(diff, &cause))
            continue;
        cause.message = message_of(diff, &cause);
        diff->causes.items[kept++] = cause;
    }
    diff->causes.count = kept;
    mem_sort(diff->causes.items, kept, sizeof *diff->causes.items, compare_causes);
    assign_steps(diff);
    map_free(&numbers);
}
