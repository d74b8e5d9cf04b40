/* Makes a series of each total and of each step's time and memory, and finds their shifts. */
#include "cli/answers/history/history.h"
#include "cli/answers/history/shifts.h"
#include "shared/base/median.h"
#include "shared/base/numbering.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_STEP_RATIO 1.15
#define LEAST_TOTAL_RATIO 1.1
#define LEAST_TIME_US (50 * US_PER_MS)
#define LEAST_MEMORY_BYTES (16 * MIB)

enum {
    FEWEST_FOR_USUAL_NOISE = 8,
    FEWEST_FOR_PACE = 30,
};

/* The builds that have one total or step, in order. Each array has room for all builds. */
struct series {
    enum metric metric;
    size_t count;
    uint32_t *builds, *points;
    double *amounts, *logs, *scratch;
};

struct searcher {
    struct history *history;
    struct map last_points; /* by series */
    double *paces;          /* by build: the logarithm of how much longer its typical step took */
    struct series series;
    struct shifts shifts;
};

static int compare_starts(const void *left, const void *right)
{
    const struct past_build *a = left, *b = right;

    return a->start_time_ns != b->start_time_ns ? COMPARE(a->start_time_ns, b->start_time_ns)
                                                : COMPARE(a->number, b->number);
}

static void link_points(struct searcher *searcher)
{
    struct history *history = searcher->history;

    for (uint32_t i = 0; i < history->builds.count; i++) {
        const struct past_build *build = &history->builds.items[i];

        for (size_t at = build->first_point; at < build->first_point + build->point_count; at++) {
            struct history_point *point = &history->points.items[at];

            point->build = i & INT32_MAX;
            point->previous = map_get(&searcher->last_points, point->series);
            map_put(&searcher->last_points, point->series, (uint32_t)at);
        }
    }
}

static int64_t floor_of(enum metric metric)
{
    return metric == METRIC_MEMORY ? LEAST_MEMORY_BYTES : LEAST_TIME_US;
}

/* A share of the floor is added, as the smallest amounts are mostly rounding. */
static double log_of(double amount, enum metric metric)
{
    return log(amount + (double)floor_of(metric) / 50);
}

/* A step that has mostly waited in several builds gets wall time in place of CPU time, in all of
 * them. False if the series is too short or small to have a change. */
static bool take_step(struct searcher *searcher, uint32_t last_point, enum metric metric)
{
    const struct history_point *points = searcher->history->points.items;
    struct series *series = &searcher->series;
    double largest = 0;
    size_t wait_count = 0;

    series->count = 0;
    for (uint32_t at = last_point;
         at != NO_POINT && series->count < searcher->history->builds.count;
         at = points[at].previous)
        if (metric != METRIC_MEMORY || points[at].amounts[metric] > 0)
            series->builds[series->count++] = at;
    for (size_t i = 0; i < series->count; i++) {
        series->points[i] = series->builds[series->count - 1 - i];
        wait_count += points[series->points[i]].waits;
    }
    series->metric = metric == METRIC_CPU && wait_count >= LASTING_BUILDS ? METRIC_WALL : metric;
    for (size_t i = 0; i < series->count; i++) {
        const struct history_point *point = &points[series->points[i]];

        series->builds[i] = point->build;
        series->amounts[i] = fmax(point->amounts[series->metric], 0);
        series->logs[i] = log_of(series->amounts[i], metric) -
                          (series->metric == METRIC_CPU ? searcher->paces[point->build] : 0);
        largest = fmax(largest, series->amounts[i]);
    }
    return series->count >= (size_t)2 * LASTING_BUILDS && largest >= (double)floor_of(metric);
}

static void take_total(struct searcher *searcher, uint64_t job, enum metric metric)
{
    struct series *series = &searcher->series;

    series->count = 0;
    for (uint32_t i = 0; i < searcher->history->builds.count; i++) {
        const struct past_build *build = &searcher->history->builds.items[i];
        double amount = (double)metric_total(metric, &build->totals);

        if (build->job != job || build->flaw || amount <= 0)
            continue;
        series->builds[series->count] = i;
        series->amounts[series->count] = amount;
        series->logs[series->count++] = log_of(amount, metric);
    }
}

static double median_between(struct series *series, const double *values, size_t first, size_t end)
{
    return median_of(memcpy(series->scratch, values + first, (end - first) * sizeof *values),
                     end - first);
}

/* What slows every step of a build alike, such as its machine, is held against the totals alone. */
static void find_paces(struct searcher *searcher)
{
    const struct history *history = searcher->history;
    struct series *series = &searcher->series;
    float *excesses = mem_alloc(history->points.count, sizeof *excesses);

    for (size_t i = 0; i < history->points.count; i++)
        excesses[i] = NAN;
    for (size_t slot = 0; slot < searcher->last_points.capacity; slot++) {
        if (!take_step(searcher, searcher->last_points.values[slot], METRIC_CPU) ||
            series->metric != METRIC_CPU)
            continue;

        double level = median_between(series, series->logs, 0, series->count);
        for (size_t i = 0; i < series->count; i++)
            excesses[series->points[i]] = (float)(series->logs[i] - level);
    }
    for (size_t i = 0; i < history->builds.count; i++) {
        const struct past_build *build = &history->builds.items[i];
        double *own = mem_alloc(build->point_count, sizeof *own);
        size_t count = 0;

        for (size_t at = build->first_point; at < build->first_point + build->point_count; at++)
            if (!isnan(excesses[at]))
                own[count++] = excesses[at];
        searcher->paces[i] = count >= FEWEST_FOR_PACE ? median_of(own, count) : 0;
        free(own);
    }
    free(excesses);
}

/* `change` says whose series it is. */
static void add_changes(struct searcher *searcher, const struct shift_test *test,
                        struct lasting_change change)
{
    struct series *series = &searcher->series;
    const struct shifts *shifts = &searcher->shifts;

    shifts_find(&searcher->shifts, series->logs, series->count, test);
    for (size_t i = 0; i < shifts->count; i++) {
        size_t first = i > 0 ? shifts->items[i - 1] : 0, place = shifts->items[i];
        size_t end = i + 1 < shifts->count ? shifts->items[i + 1] : series->count;
        double before = median_between(series, series->amounts, first, place);
        double after = median_between(series, series->amounts, place, end);
        bool rose = median_between(series, series->logs, place, end) >
                    median_between(series, series->logs, first, place);

        /* A step that kept its time while the others changed has not changed. */
        if ((rose ? after - before : before - after) <
            fmax((double)floor_of(change.metric), fmin(before, after) * expm1(test->least_shift)))
            continue;
        change.before = llround(before);
        change.after = llround(after);
        memcpy(change.around, series->builds + place - 2, sizeof change.around);
        *ARRAY_PUSH(&searcher->history->changes) = change;
    }
}

static void search_steps(struct searcher *searcher, enum metric metric)
{
    const struct map *last_points = &searcher->last_points;
    struct shift_test test = {.least_shift = log(LEAST_STEP_RATIO)};
    ARRAY(double) noises = {0};

    for (size_t slot = 0; slot < last_points->capacity; slot++)
        if (take_step(searcher, last_points->values[slot], metric))
            *ARRAY_PUSH(&noises) = shifts_noise(searcher->series.logs, searcher->series.count);
    test.series_count = noises.count + METRIC_COUNT;
    test.usual_noise =
        noises.count >= FEWEST_FOR_USUAL_NOISE ? median_of(noises.items, noises.count) : 0;
    for (size_t slot = 0; slot < last_points->capacity; slot++)
        if (take_step(searcher, last_points->values[slot], metric))
            add_changes(searcher, &test,
                        (struct lasting_change){.metric = searcher->series.metric,
                                                .series = last_points->keys[slot],
                                                .last_point = last_points->values[slot]});
    free(noises.items);
}

static void search_totals(struct searcher *searcher)
{
    const struct history *history = searcher->history;
    /* They count twice, as the steps have a chance of their own. */
    struct shift_test test = {(size_t)2 * METRIC_COUNT, .least_shift = log(LEAST_TOTAL_RATIO)};
    struct map jobs = {0};

    for (size_t i = 0; i < history->builds.count; i++) {
        uint64_t job = history->builds.items[i].job;
        size_t known = jobs.count;

        if (numbering_of(&jobs, job) < known)
            continue;
        for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
            take_total(searcher, job, metric);
            add_changes(searcher, &test, (struct lasting_change){true, metric, .series = job});
        }
    }
    map_free(&jobs);
}

void history_search(struct history *history)
{
    size_t count = history->builds.count;
    struct pool pool = {0};
    struct searcher searcher = {
        .history = history,
        .paces = pool_alloc(&pool, count, sizeof(double)),
        .series.builds = pool_alloc(&pool, count, sizeof(uint32_t)),
        .series.points = pool_alloc(&pool, count, sizeof(uint32_t)),
        .series.amounts = pool_alloc(&pool, count, sizeof(double)),
        .series.logs = pool_alloc(&pool, count, sizeof(double)),
        .series.scratch = pool_alloc(&pool, count, sizeof(double)),
    };

    mem_sort(history->builds.items, count, sizeof *history->builds.items, compare_starts);
    link_points(&searcher);
    find_paces(&searcher);
    search_totals(&searcher);
    search_steps(&searcher, METRIC_CPU);
    search_steps(&searcher, METRIC_MEMORY);
    map_free(&searcher.last_points);
    free(searcher.shifts.items);
    pool_free(&pool);
}
