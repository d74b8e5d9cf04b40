/* A change's cause is what a diff of the builds on its two sides shows. Noise can put a change one
 * build off, so if those are alike, the pairs before and after them are tried. */
#include "cli/answers/diff/diff_causes.h"
#include "cli/answers/history/history.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_PART_OF_PEAK_BYTES (16 * MIB)

struct pair {
    struct history *history;
    struct diff diff;
    struct map step_by_series;
    size_t side; /* where its old build is in a change's `around` */
};

static bool is_explained(const struct lasting_change *change)
{
    return change->cause && strcmp(change->cause_kind, "machine") != 0;
}

static bool goes_along(const struct lasting_change *change, int64_t before, int64_t after)
{
    return (after > before) == (change->after > change->before);
}

static void set_cause(struct pair *pair, struct lasting_change *change,
                      struct difference difference, const char *cause)
{
    if (pair->side != 1 && difference.kind <= DIFFERENCE_NONE)
        return;
    change->cause = pool_intern(&pair->history->pool, cause);
    change->cause_words = pool_intern(&pair->history->pool, difference.words);
    change->cause_kind = diff_cause_kind(&(struct diff_cause){.difference = difference});
    memmove(change->around + 1, change->around + pair->side, 2 * sizeof *change->around);
}

/* Whether at least half of the change lies between the two. */
static bool shows_change(const struct lasting_change *change, int64_t before, int64_t after)
{
    return goes_along(change, before, after) &&
           2 * llabs(after - before) >= llabs(change->after - change->before);
}

/* Steps that run side by side each make a part of a peak, so the same proportion will do. */
static bool accounts_for_peak(const struct lasting_change *change, int64_t before, int64_t after)
{
    if (MIN_OF(before, after) <= 0 || !goes_along(change, before, after))
        return false;
    return shows_change(change, before, after) ||
           (llabs(after - before) >= LEAST_PART_OF_PEAK_BYTES &&
            2 * fabs(log((double)after / (double)before)) >=
                fabs(log((double)change->after / (double)change->before)));
}

/* The peak is put down to the step that moved most with it, if that accounts for it. */
static void explain_peak(struct pair *pair, struct lasting_change *change)
{
    struct diff *diff = &pair->diff;
    uint32_t chosen = NO_STEP;
    int64_t most_bytes = 0;

    for (uint32_t i = 0; i < diff->new.steps.count; i++) {
        if (diff->partners[i] == NO_STEP)
            continue;

        int64_t before = diff->old.steps.items[diff->partners[i]].max_rss_bytes;
        int64_t after = diff->new.steps.items[i].max_rss_bytes;
        if (accounts_for_peak(change, before, after) && llabs(after - before) > most_bytes) {
            chosen = i;
            most_bytes = llabs(after - before);
        }
    }
    if (chosen != NO_STEP && diff->differences[chosen].kind > DIFFERENCE_NONE)
        set_cause(pair, change, diff->differences[chosen],
                  pool_printf(&diff->pool, "%s %s.", diff->new.steps.items[chosen].name,
                              diff->differences[chosen].words));
}

static void explain_total(struct pair *pair, struct lasting_change *change)
{
    const struct diff *diff = &pair->diff;
    const struct diff_cause *chosen = NULL;

    /* The steps that are alike are many, so their noise can outweigh the true cause. */
    for (size_t i = 0; i < diff->causes.count; i++) {
        const struct diff_cause *cause = &diff->causes.items[i];

        if (shows_change(change, cause->before_us, cause->after_us) &&
            (!chosen || chosen->difference.kind == DIFFERENCE_NONE))
            chosen = cause;
    }
    if (chosen)
        set_cause(pair, change, chosen->difference, chosen->message);
}

static int64_t amount_in(const struct history *history, const struct lasting_change *change,
                         uint32_t build)
{
    const struct history_point *point = &history->points.items[change->last_point];

    while (point->build > build && point->previous != NO_POINT)
        point = &history->points.items[point->previous];
    return (int64_t)point->amounts[change->metric];
}

static void explain_step(struct pair *pair, struct lasting_change *change)
{
    struct history *history = pair->history;
    uint32_t step = map_get(&pair->step_by_series, change->series);

    if (step == MAP_ABSENT)
        return;
    change->key = pool_intern(&history->pool, pair->diff.new.keys.keys[step]);
    change->name = pool_intern(&history->pool, pair->diff.new.steps.items[step].name);

    struct difference difference = pair->diff.differences[step];
    int64_t before = amount_in(history, change, change->around[pair->side]);
    int64_t after = amount_in(history, change, change->around[pair->side + 1]);
    if (difference.kind > DIFFERENCE_NONE &&
        (pair->side == 1 ? goes_along : shows_change)(change, before, after))
        set_cause(pair, change, difference,
                  pool_printf(&pair->diff.pool, "It %s.", difference.words));
}

/* The changes all have the same two builds at that side. */
static void explain_pair(struct history *history, build_loader *load, size_t side,
                         struct lasting_change *changes, size_t count)
{
    const struct past_build *new = &history->builds.items[changes->around[side + 1]];
    struct build builds[2];
    struct pair pair = {history, {.old.build = &builds[0], .new.build = &builds[1]}, .side = side};

    build_init(&builds[0]);
    build_init(&builds[1]);
    if (load(history->builds.items[changes->around[side]].path, &builds[0]) &&
        load(new->path, &builds[1])) {
        diff_make(&pair.diff);
        for (uint32_t i = 0; i < pair.diff.new.steps.count; i++)
            map_put(&pair.step_by_series, history_series_of(new->job, pair.diff.new.keys.keys[i]),
                    i);
        for (struct lasting_change *change = changes; change < changes + count; change++) {
            if (!change->is_total)
                explain_step(&pair, change);
            else if (change->metric == METRIC_MEMORY)
                explain_peak(&pair, change);
            else
                explain_total(&pair, change);
        }
    } else if (side == 1) {
        *ARRAY_PUSH(&history->warnings) =
            pool_printf(&history->pool,
                        "%s or the build before it could not be read a second time, so its changes "
                        "have no name or cause",
                        new->path);
    }
    map_free(&pair.step_by_series);
    diff_free(&pair.diff);
    build_free(&builds[0]);
    build_free(&builds[1]);
}

/* Those that are explained come last. */
static int compare_pairs(const void *left, const void *right, void *context)
{
    const struct lasting_change *a = left, *b = right;
    size_t side = *(const size_t *)context;

    if (is_explained(a) != is_explained(b))
        return COMPARE(is_explained(a), is_explained(b));
    return memcmp(a->around + side, b->around + side, 2 * sizeof *a->around);
}

static int compare_for_reading(const void *left, const void *right)
{
    const struct lasting_change *a = left, *b = right;
    int order = COMPARE(change_first(a), change_first(b));

    if (order == 0)
        order = COMPARE(a->is_total, b->is_total);
    if (order == 0)
        order = COMPARE(a->metric == METRIC_MEMORY, b->metric == METRIC_MEMORY);
    if (order == 0)
        order = COMPARE(llabs(b->after - b->before), llabs(a->after - a->before));
    return order != 0 ? order : strcmp(a->name, b->name);
}

void history_explain(struct history *history, build_loader *load)
{
    struct lasting_change *changes = history->changes.items;
    size_t count = history->changes.count, sides[] = {1, 0, 2};

    for (size_t i = 0; i < count; i++) {
        changes[i].key = changes[i].is_total ? NULL : "?";
        changes[i].name = changes[i].is_total ? metric_names[changes[i].metric].total : "?";
    }
    for (size_t *side = sides; count > 0 && side < sides + ARRAY_LEN(sides); side++) {
        qsort_r(changes, count, sizeof *changes, compare_pairs, side);
        for (size_t first = 0, end = 0; first < count && !is_explained(&changes[first]);
             first = end) {
            while (end < count && compare_pairs(&changes[first], &changes[end], side) == 0)
                end++;
            explain_pair(history, load, *side, changes + first, end - first);
        }
    }
    mem_sort(changes, count, sizeof *changes, compare_for_reading);
}
