#include "cli/answers/history/history.h"

#include "cli/answers/diff/job.h"
#include "cli/answers/invocation_title.h"
#include "shared/base/hash.h"

#include <stdlib.h>
#include <string.h>

uint64_t history_series_of(uint64_t job, const char *step_key)
{
    return hash_mix(job, hash_bytes(step_key, strlen(step_key)));
}

static void add_points(struct history *history, struct past_build *past, const struct build *build)
{
    struct pool pool = {0};
    struct steps steps;

    steps_find(build, &steps);

    struct step_keys keys = step_keys_find(build, &steps, &pool);
    past->first_point = history->points.count;
    past->point_count = steps.count;
    for (size_t i = 0; i < steps.count; i++) {
        enum metric metric;
        int64_t time_us = diff_step_time_us(&steps.items[i], &metric);

        *ARRAY_PUSH(&history->points) = (struct history_point){
            .series = history_series_of(past->job, keys.keys[i]),
            .waits = metric == METRIC_WALL,
            .time_us = (float)time_us,
            .memory_bytes = (float)steps.items[i].max_rss_bytes,
        };
    }
    steps_free(&steps);
    pool_free(&pool);
}

/* A folder or a merged trace is a whole job, which stays the same one when it gains a command. */
void history_add(struct history *history, const char *path, const struct build *build)
{
    struct past_build *past = ARRAY_PUSH(&history->builds);
    struct buffer command = {0};
    bool is_job = build->invocations.count > 0 || build->programs.count == 0;

    if (!is_job)
        invocation_add_command(&command, build, 0);
    *past = (struct past_build){
        .path = pool_intern(&history->pool, path),
        .commit = pool_intern(&history->pool, build_find_metadata(build, "commit")),
        .command = pool_intern(&history->pool, command.data),
        .flaw = job_find_gap(build, &history->pool),
        .start_time_ns = build->start_time_ns,
        .job = is_job ? 0 : job_key(build),
        .totals = totals_of(build),
        .ending = build->ending,
        .status = build->status,
        .number = history->builds.count - 1,
    };
    if (!past->flaw && !(past->flaw = job_find_failure(build, &history->pool)))
        add_points(history, past, build);
    buffer_free(&command);
}

void history_free(struct history *history)
{
    free(history->builds.items);
    free(history->points.items);
    free(history->changes.items);
    free((void *)history->warnings.items);
    pool_free(&history->pool);
}
