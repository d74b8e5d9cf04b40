#include "cli/answers/history/history.h"

#include "cli/answers/diff/job.h"
#include "cli/answers/invocation_title.h"
#include "shared/base/hash.h"

#include <stdlib.h>
#include <string.h>

uint64_t history_series_of(uint64_t job, const char *step_key)
{
    return hash_mix(job, hash_text(step_key));
}

static void add_points(struct history *history, struct past_build *past, const struct steps *steps,
                       const struct step_keys *keys)
{
    past->first_point = history->points.count;
    past->point_count = steps->count;
    for (size_t i = 0; i < steps->count; i++) {
        const struct step *step = &steps->items[i];

        *ARRAY_PUSH(&history->points) = (struct history_point){
            .series = history_series_of(past->job, keys->keys[i]),
            .waits = diff_step_waits(step),
            .amounts = {[METRIC_CPU] = (float)diff_step_time_us(step, METRIC_CPU),
                        [METRIC_WALL] = (float)diff_step_time_us(step, METRIC_WALL),
                        [METRIC_MEMORY] = (float)step->max_rss_bytes},
        };
    }
}

/* `make` is one command in every project. A build is of an earlier one's project if it ran in the
 * same folder, or if that project has had at least half of its steps, as another checkout has. */
static uint64_t find_job(struct history *history, const struct build *build, size_t step_count,
                         const struct step_keys *keys)
{
    const char *cwd = build->programs.items[0].cwd;
    uint64_t command = job_key(build), folder = history_series_of(~command, cwd ? cwd : "");
    uint32_t own = (uint32_t)history->builds.count - 1;
    uint32_t first = map_get(&history->job_by_sign, folder);
    size_t *votes = mem_alloc(history->builds.count, sizeof *votes);

    for (size_t i = 0; i < step_count && first == MAP_ABSENT; i++) {
        uint32_t other = map_get(&history->job_by_sign, history_series_of(command, keys->keys[i]));

        if (other != MAP_ABSENT && 2 * ++votes[other] >= step_count)
            first = other;
    }
    first = first == MAP_ABSENT ? own : first;
    map_put(&history->job_by_sign, folder, first);
    for (size_t i = 0; i < step_count; i++)
        map_put(&history->job_by_sign, history_series_of(command, keys->keys[i]), first);
    free(votes);
    return hash_mix(command, first);
}

/* A folder or a merged trace is a whole job, which stays the same one when it gains a command. */
void history_add(struct history *history, const char *path, const struct build *build)
{
    struct past_build *past = ARRAY_PUSH(&history->builds);
    struct buffer command = {0};
    struct pool pool = {0};
    struct steps steps;
    bool is_job = build->invocations.count > 0 || build->programs.count == 0;

    steps_find(build, &steps);
    if (!is_job)
        invocation_add_command(&command, build, 0);

    struct step_keys keys = step_keys_find(build, &steps, &pool);
    *past = (struct past_build){
        .path = pool_intern(&history->pool, path),
        .commit = pool_intern(&history->pool, build_find_metadata(build, "commit")),
        .command = pool_intern(&history->pool, command.data),
        .flaw = job_find_gap(build, &history->pool),
        .start_time_ns = build->start_time_ns,
        .job = is_job ? 0 : find_job(history, build, steps.count, &keys),
        .totals = totals_of(build),
        .ending = build->ending,
        .status = build->status,
        .number = history->builds.count - 1,
    };
    if (!past->flaw && !(past->flaw = job_find_failure(build, &history->pool)))
        add_points(history, past, &steps, &keys);
    steps_free(&steps);
    pool_free(&pool);
    buffer_free(&command);
}

void history_free(struct history *history)
{
    free(history->builds.items);
    free(history->points.items);
    free(history->changes.items);
    free((void *)history->warnings.items);
    map_free(&history->job_by_sign);
    pool_free(&history->pool);
}
