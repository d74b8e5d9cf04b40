#include "cli/answers/replay/replay_sweep.h"

#include <math.h>
#include <stdlib.h>

enum {
    DOUBLED_AT_LEAST_TO = 8,
    MOST_JOBS_TRIED = 4096,
};

/* A gain below this share is not worth more jobs. */
#define NEGLIGIBLE 0.02

bool sweep_fits(const struct sweep *sweep, const struct prediction *prediction)
{
    return sweep->budget_bytes < 0 || (prediction->peak_memory_bytes >= 0 &&
                                       prediction->peak_memory_bytes <= sweep->budget_bytes);
}

static bool about_as_fast(int64_t wall_us, int64_t fastest_us)
{
    return (double)wall_us <= (double)fastest_us * (1 + NEGLIGIBLE);
}

static struct replay_options options_for(const struct sweep *sweep, uint32_t jobs)
{
    return (struct replay_options){
        .jobs = jobs, .cores = sweep->cores, .keeps_cores = sweep->keeps_cores};
}

static struct prediction predict(const struct replay *replay, const struct sweep *sweep,
                                 uint32_t jobs)
{
    struct replay_options options = options_for(sweep, jobs);

    for (size_t i = 0; i < sweep->predictions.count; i++)
        if (sweep->predictions.items[i].jobs == jobs)
            return sweep->predictions.items[i];
    return replay_run(replay, &options);
}

static void keep(struct sweep *sweep, struct prediction prediction)
{
    for (size_t i = 0; i < sweep->predictions.count; i++)
        if (sweep->predictions.items[i].jobs == prediction.jobs &&
            sweep->predictions.items[i].cores == prediction.cores)
            return;
    *ARRAY_PUSH(&sweep->predictions) = prediction;
}

static int compare_jobs(const void *left, const void *right)
{
    return COMPARE(((const struct prediction *)left)->jobs,
                   ((const struct prediction *)right)->jobs);
}

static void sort_by_jobs(struct sweep *sweep)
{
    mem_sort(sweep->predictions.items, sweep->predictions.count, sizeof(struct prediction),
             compare_jobs);
}

/* Doubles the jobs until that gains nothing, and adds the recorded count and one for each core. */
static void add_usual_counts(const struct replay *replay, struct sweep *sweep)
{
    int64_t last_us = INT64_MAX;

    for (uint32_t jobs = 1; jobs <= MOST_JOBS_TRIED; jobs *= 2) {
        struct prediction prediction = predict(replay, sweep, jobs);

        keep(sweep, prediction);
        if (jobs >= DOUBLED_AT_LEAST_TO && about_as_fast(last_us, prediction.wall_us))
            break;
        last_us = prediction.wall_us;
    }
    keep(sweep, predict(replay, sweep, sweep->recorded.jobs));
    if (sweep->cores >= 1 && sweep->cores <= MOST_JOBS_TRIED)
        keep(sweep, predict(replay, sweep, (uint32_t)sweep->cores));
    sort_by_jobs(sweep);
}

/* Adds the most jobs that fit, below the first count that does not. */
static void add_most_that_fit(const struct replay *replay, struct sweep *sweep)
{
    size_t over = 0;

    while (over < sweep->predictions.count && sweep_fits(sweep, &sweep->predictions.items[over]))
        over++;
    if (over == 0 || over == sweep->predictions.count)
        return;

    struct prediction low = sweep->predictions.items[over - 1];
    for (uint32_t high = sweep->predictions.items[over].jobs; high - low.jobs > 1;) {
        struct prediction middle = predict(replay, sweep, low.jobs + (high - low.jobs) / 2);

        if (sweep_fits(sweep, &middle))
            low = middle;
        else
            high = middle.jobs;
    }
    keep(sweep, low);
}

static bool needs_less(const struct prediction *a, const struct prediction *b)
{
    return a->cores != b->cores ? a->cores < b->cores : a->jobs < b->jobs;
}

/* Returns the time of the fastest that fits. */
static int64_t choose_best(struct sweep *sweep)
{
    const struct prediction *items = sweep->predictions.items;
    int64_t fastest_us = INT64_MAX;

    for (size_t i = 0; i < sweep->predictions.count; i++)
        if (sweep_fits(sweep, &items[i]))
            fastest_us = MIN_OF(fastest_us, items[i].wall_us);
    for (size_t i = 0; i < sweep->predictions.count; i++)
        if (sweep_fits(sweep, &items[i]) && about_as_fast(items[i].wall_us, fastest_us) &&
            (sweep->best.jobs == 0 || needs_less(&items[i], &sweep->best)))
            sweep->best = items[i];
    return fastest_us;
}

/* Looks between the usual counts for fewer jobs that do as well. */
static void lower_best(const struct replay *replay, struct sweep *sweep, int64_t fastest_us)
{
    for (uint32_t low = sweep->best.jobs / 2; sweep->best.jobs - low > 1;) {
        struct prediction middle = predict(replay, sweep, low + (sweep->best.jobs - low) / 2);

        if (sweep_fits(sweep, &middle) && about_as_fast(middle.wall_us, fastest_us))
            sweep->best = middle;
        else
            low = middle.jobs;
    }
    if (sweep->best.jobs > 0)
        keep(sweep, sweep->best);
}

/* The fastest prediction is the one that unknown dependencies would spoil most. */
static void find_doubts(const struct replay *replay, struct sweep *sweep)
{
    const struct prediction *items = sweep->predictions.items, *fastest = items;

    for (size_t i = 1; i < sweep->predictions.count; i++)
        if (items[i].wall_us < fastest->wall_us ||
            (items[i].wall_us == fastest->wall_us && items[i].jobs > fastest->jobs))
            fastest = &items[i];

    struct replay_options options = options_for(sweep, fastest->jobs);
    sweep->doubts = replay_doubts(replay, &options);
}

/* For the cores that the sweep has. */
static void sweep_jobs(const struct replay *replay, const struct sweep_request *request,
                       struct sweep *sweep)
{
    if (request->job_count > 0) {
        for (size_t i = 0; i < request->job_count; i++)
            keep(sweep, predict(replay, sweep, request->jobs[i]));
        choose_best(sweep);
    } else if (sweep->recorded.ignores_jobs) {
        keep(sweep, predict(replay, sweep, sweep->recorded.jobs));
        choose_best(sweep);
    } else {
        add_usual_counts(replay, sweep);
        add_most_that_fit(replay, sweep);
        lower_best(replay, sweep, choose_best(sweep));
        sort_by_jobs(sweep);
    }
    sweep->one_job = predict(replay, sweep, 1);
    find_doubts(replay, sweep);
}

/* Unless jobs were asked for, a core count has one row: its best, or else a job for each core. */
static void keep_rows(const struct replay *replay, const struct sweep_request *request,
                      const struct sweep *part, struct sweep *sweep)
{
    if (request->job_count > 0) {
        for (size_t i = 0; i < part->predictions.count; i++)
            keep(sweep, part->predictions.items[i]);
    } else if (part->best.jobs > 0 && !doubts_any(&sweep->doubts)) {
        keep(sweep, part->best);
    } else {
        keep(sweep, predict(replay, part, (uint32_t)ceil(part->cores)));
    }
}

static void sweep_cores(const struct replay *replay, const struct sweep_request *request,
                        struct sweep *sweep)
{
    struct sweep *parts = mem_alloc(request->core_count, sizeof *parts);

    for (size_t i = 0; i < request->core_count; i++) {
        parts[i] = (struct sweep){sweep->recorded, request->cores[i],
                                  .budget_bytes = request->budget_bytes};
        sweep_jobs(replay, request, &parts[i]);
        doubts_add(&sweep->doubts, &parts[i].doubts);
        sweep->cores = MAX_OF(sweep->cores, parts[i].cores);
        if (i == 0 || parts[i].cores < sweep->one_job.cores)
            sweep->one_job = parts[i].one_job;
    }
    for (size_t i = 0; i < request->core_count; i++) {
        keep_rows(replay, request, &parts[i], sweep);
        sweep_free(&parts[i]);
    }
    choose_best(sweep);
    free(parts);
}

void sweep_make(const struct replay *replay, const struct sweep_request *request,
                struct sweep *sweep)
{
    *sweep = (struct sweep){replay_as_recorded(replay), .budget_bytes = request->budget_bytes,
                            .compares_cores = request->core_count > 1};
    sweep->cores = request->core_count > 0 ? request->cores[0] : sweep->recorded.cores;
    sweep->keeps_cores = request->core_count == 0 && sweep->recorded.keeps_cores;
    if (sweep->compares_cores)
        sweep_cores(replay, request, sweep);
    else
        sweep_jobs(replay, request, sweep);
    if (doubts_any(&sweep->doubts))
        sweep->best = (struct prediction){0};
}

void sweep_free(struct sweep *sweep)
{
    free(sweep->predictions.items);
}
