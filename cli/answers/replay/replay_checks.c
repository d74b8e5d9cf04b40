#include "cli/answers/replay/replay_checks.h"

#include "shared/tools/tool.h"

#include <stdlib.h>

/* A replay is doubted if it is off by more than these shares, and by more than the time. */
#define MOST_MISS 0.1
#define MOST_AT_STAKE_IN_GUESSES 0.2
#define NEGLIGIBLE_US (20 * US_PER_MS)

static bool is_off(int64_t us, int64_t reference_us, double share)
{
    int64_t off_us = llabs(us - reference_us);

    return off_us > NEGLIGIBLE_US && (double)off_us > share * (double)reference_us;
}

static void check_against_recording(const struct replay_single *replay, double core_share,
                                    struct doubts *doubts)
{
    struct replay_options options = replay->recorded;

    options.cores *= core_share;
    doubts->recorded_us = replay->graph->build->end_us;
    doubts->replayed_us = replay_single_run(replay, &options).wall_us;
    doubts->misses = is_off(doubts->replayed_us, doubts->recorded_us, MOST_MISS);
    if (!doubts->misses || doubts->replayed_us > doubts->recorded_us)
        return;
    options.keeps_times = true;
    doubts->waited_for_cores =
        !is_off(replay_single_run(replay, &options).wall_us, doubts->recorded_us, MOST_MISS);
}

static void check_against_guesses(const struct replay_single *replay, struct replay_options options,
                                  struct doubts *doubts)
{
    const struct graph *graph = replay->graph;
    const struct suspect *suspect = &replay->plan.suspect;
    uint32_t step = graph->steps.of_program[suspect->program];

    doubts->jobs = options.jobs;
    doubts->predicted_us = replay_single_run(replay, &options).wall_us;
    options.is_cautious = true;
    doubts->cautious_us = replay_single_run(replay, &options).wall_us;
    if (doubts->cautious_us < doubts->predicted_us ||
        !is_off(doubts->cautious_us, doubts->predicted_us, MOST_AT_STAKE_IN_GUESSES))
        return;
    doubts->gap = suspect->gap;
    doubts->example = step == NO_STEP ? graph->build->programs.items[suspect->program].name
                                      : graph->steps.items[step].name;
}

/* Their threads matter if such steps are at least half of the predicted time on the critical path.
 */
static const char *find_held_back(const struct replay_single *replay,
                                  const struct replay_options *options)
{
    const struct graph *graph = replay->graph;
    const struct step *longest = NULL;
    int64_t total_us = 0;

    for (size_t i = 0; i < graph->path.count; i++) {
        const struct step *step = &graph->steps.items[graph->path.items[i].step];

        if (!program_has_trait(&graph->build->programs.items[step->main], TOOL_TAKES_SLOTS))
            continue;
        total_us += graph->path.items[i].length_us;
        if (!longest || step->cpu_us > longest->cpu_us)
            longest = step;
    }
    return longest && 2 * total_us >= replay_single_run(replay, options).wall_us ? longest->name
                                                                                 : NULL;
}

struct doubts replay_checks_run(const struct replay_single *replay,
                                const struct replay_options *options, double core_share)
{
    struct doubts doubts = {.lacks_files = !replay->graph->build->has_files};

    check_against_recording(replay, core_share, &doubts);
    if (!doubts.lacks_files && replay->plan.suspect.gap != GAP_NONE)
        check_against_guesses(replay, *options, &doubts);
    if (replay->recorded.jobs == 1 && options->jobs > 1 && options->cores > 1)
        doubts.held_back = find_held_back(replay, options);
    return doubts;
}
