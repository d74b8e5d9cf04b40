/* In a merged build each invocation is replayed alone, on its own host, and starts once those that
 * had ended before it have. Time in which nothing ran is left out. */
#include "cli/answers/replay/replay.h"

#include "cli/answers/replay/replay_checks.h"
#include "shared/merge/invocation_view.h"
#include "shared/merge/invocations.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* Doubts about an invocation count if it took this share of the longest one's time. */
    NOTABLE_PERCENT = 10
};

struct replayed_invocation {
    const struct invocation *invocation;
    struct invocation_view view;
    struct graph graph;
    struct replay_single *replay;
    double core_share; /* what the others on its host leave it */
    int64_t delay_us;  /* after the last of those that it follows */
    bool follows_any_host;
};

struct replay {
    struct replay_single *single;       /* NULL for a merged build */
    struct replayed_invocation *stages; /* its invocations that have programs */
    size_t count;
};

struct outcome {
    int64_t start_us, end_us, peak_bytes;
};

static bool follows(const struct replayed_invocation *stage,
                    const struct replayed_invocation *earlier)
{
    return invocation_end_us(earlier->invocation) <= stage->invocation->start_us &&
           (stage->follows_any_host || earlier->invocation->host == stage->invocation->host);
}

static int64_t ready_us(const struct replayed_invocation *stages, size_t index)
{
    int64_t time_us = 0;

    for (size_t i = 0; i < index; i++)
        if (follows(&stages[index], &stages[i]))
            time_us = MAX_OF(time_us, invocation_end_us(stages[i].invocation));
    return time_us;
}

/* The first on a host may have waited for other hosts, as a link does for its shards. */
static void find_delay(const struct build *build, struct replayed_invocation *stages, size_t index)
{
    struct replayed_invocation *stage = &stages[index];

    stage->follows_any_host = ready_us(stages, index) == 0;
    stage->delay_us = invocations_active_us(build, ALL_HOSTS, stage->invocation->start_us) -
                      invocations_active_us(build, ALL_HOSTS, ready_us(stages, index));
}

/* An equal share, or more if the others used less CPU time than it did. */
static double core_share(const struct build *build, const struct invocation *invocation)
{
    double others = 0, others_cpu_us = 0;

    for (size_t i = 0; i < build->invocations.count; i++) {
        const struct invocation *other = &build->invocations.items[i];
        double overlap_us = (double)invocations_overlap_us(invocation, other);

        others += overlap_us / (double)MAX_OF(invocation->own.end_us, 1);
        others_cpu_us += (double)other->cpu_us * overlap_us / (double)MAX_OF(other->own.end_us, 1);
    }
    return 1 / (1 + fmin(others, others_cpu_us / (double)MAX_OF(invocation->cpu_us, 1)));
}

struct replay *replay_prepare(const struct graph *graph)
{
    const struct build *build = graph->build;
    struct replay *replay = mem_alloc(1, sizeof *replay);

    if (build->invocations.count == 0)
        replay->single = replay_single_prepare(graph);
    replay->stages = mem_alloc(build->invocations.count, sizeof *replay->stages);
    for (size_t i = 0; i < build->invocations.count; i++) {
        struct replayed_invocation *stage = &replay->stages[replay->count];

        if (build->invocations.items[i].program_count == 0)
            continue;
        stage->invocation = &build->invocations.items[i];
        invocation_view_open(&stage->view, build, i);
        graph_make(&stage->view.build, &stage->graph);
        stage->replay = replay_single_prepare(&stage->graph);
        stage->core_share = core_share(build, stage->invocation);
        find_delay(build, replay->stages, replay->count++);
    }
    return replay;
}

struct replay_options replay_as_recorded(const struct replay *replay)
{
    if (replay->single)
        return replay_single_as_recorded(replay->single);

    const struct replayed_invocation *largest = replay->stages;

    for (size_t i = 1; i < replay->count; i++)
        if (replay->stages[i].invocation->cpu_us > largest->invocation->cpu_us)
            largest = &replay->stages[i];

    struct replay_options recorded = replay_single_as_recorded(largest->replay);
    recorded.keeps_cores = true;
    for (size_t i = 0; i < replay->count; i++)
        recorded.ignores_jobs &= replay->stages[i].replay->recorded.ignores_jobs;
    return recorded;
}

/* Those that run together on a host may peak together. */
static int64_t peak_at_start(const struct replayed_invocation *stages,
                             const struct outcome *outcomes, size_t count, size_t index)
{
    int64_t bytes = outcomes[index].peak_bytes, time_us = outcomes[index].start_us;

    for (size_t i = 0; bytes >= 0 && i < count; i++)
        if (i != index && stages[i].invocation->host == stages[index].invocation->host &&
            outcomes[i].start_us <= time_us && time_us < outcomes[i].end_us)
            bytes += MAX_OF(outcomes[i].peak_bytes, 0);
    return bytes;
}

static struct replay_options options_of(const struct replayed_invocation *stage,
                                        const struct replay_options *options)
{
    double cores =
        options->keeps_cores ? replay_single_as_recorded(stage->replay).cores : options->cores;

    return (struct replay_options){.jobs = options->jobs, .cores = cores * stage->core_share};
}

struct prediction replay_run(const struct replay *replay, const struct replay_options *options)
{
    if (replay->single)
        return replay_single_run(replay->single, options);

    struct outcome *outcomes = mem_alloc(replay->count, sizeof *outcomes);
    struct prediction overall = {options->jobs, 0, UNMEASURED, options->cores};

    for (size_t i = 0; i < replay->count; i++) {
        const struct replayed_invocation *stage = &replay->stages[i];
        struct replay_options own = options_of(stage, options);
        struct prediction alone = replay_single_run(stage->replay, &own);
        int64_t start_us = stage->delay_us;

        for (size_t before = 0; before < i; before++)
            if (follows(stage, &replay->stages[before]))
                start_us = MAX_OF(start_us, outcomes[before].end_us + stage->delay_us);
        outcomes[i] = (struct outcome){start_us, MIN_OF(start_us + alone.wall_us, INT64_MAX / 2),
                                       alone.peak_memory_bytes};
        overall.wall_us = MAX_OF(overall.wall_us, outcomes[i].end_us);
    }
    for (size_t i = 0; i < replay->count; i++) {
        int64_t bytes = peak_at_start(replay->stages, outcomes, replay->count, i);

        overall.peak_memory_bytes = MAX_OF(overall.peak_memory_bytes, bytes);
    }
    free(outcomes);
    return overall;
}

struct doubts replay_doubts(const struct replay *replay, const struct replay_options *options)
{
    if (replay->single)
        return replay_checks_run(replay->single, options, 1);

    struct doubts doubts = {0};
    int64_t longest_us = 0;

    for (size_t i = 0; i < replay->count; i++)
        longest_us = MAX_OF(longest_us, replay->stages[i].invocation->own.end_us);
    for (const struct replayed_invocation *stage = replay->stages;
         stage < replay->stages + replay->count; stage++) {
        if (stage->invocation->own.end_us < longest_us / 100 * NOTABLE_PERCENT)
            continue;

        struct replay_options own = options_of(stage, options);
        struct doubts more = replay_checks_run(stage->replay, &own, stage->core_share);
        doubts_add(&doubts, &more);
    }
    return doubts;
}

void replay_free(struct replay *replay)
{
    if (!replay)
        return;
    replay_single_free(replay->single);
    for (struct replayed_invocation *stage = replay->stages; stage < replay->stages + replay->count;
         stage++) {
        replay_single_free(stage->replay);
        graph_free(&stage->graph);
        invocation_view_close(&stage->view);
    }
    free(replay->stages);
    free(replay);
}
