#include "cli/answers/rebuild/command_change.h"

#include "cli/answers/command_words.h"

#include <string.h>

static const struct program *commander(const struct graph *graph, uint32_t step)
{
    return &graph->build->programs.items[graph->keys.commanders[step]];
}

/* Files get their times from a clock that lags a little. */
static bool made_old_outputs(const struct build *old, const struct recipe *recipe)
{
    return recipe->newest_ns >= old->start_time_ns - NS_PER_S &&
           recipe->newest_ns - old->start_time_ns <= old->end_us * NS_PER_US;
}

static enum command_change compare_step(const struct graph *graph, uint32_t step,
                                        const struct earlier_build *earlier, struct buffer *out)
{
    if (earlier->step_of[step] == NO_STEP)
        return COMMAND_NOT_SEEN;

    const struct program *old = commander(earlier->graph, earlier->step_of[step]),
                         *new = commander(graph, step);
    size_t size = program_argv_size(new);
    if (!old->cwd || !new->cwd || strcmp(old->cwd, new->cwd) != 0)
        return COMMAND_NOT_SEEN;
    if (size == program_argv_size(old) && memcmp(old->argv, new->argv, size) == 0)
        return COMMAND_SAME;
    /* Hashes in names follow from the change, and would only hide it. */
    command_words_add_change(out, old, new, WORDS_OF_ANY_RUN);
    if (out->size == 0)
        command_words_add_change(out, old, new, WORDS_EXACT);
    if (out->size == 0)
        buffer_add(out, "its words are in another order");
    return COMMAND_DIFFERS;
}

/* Lines that write nothing only talk, and their words may count the build's progress. */
enum command_change command_change_find(const struct recipes *recipes, const struct recipe *recipe,
                                        const struct earlier_build *earlier, struct buffer *out)
{
    enum command_change change = COMMAND_NOT_SEEN;

    buffer_truncate(out, 0);
    for (uint32_t step = recipe->first_step;
         earlier && step != NO_STEP && change != COMMAND_DIFFERS; step = recipes->next_step[step])
        if (recipe->step_count == 1 || recipes->graph->keys.identities[step].by_output) {
            enum command_change own = compare_step(recipes->graph, step, earlier, out);

            change = MAX_OF(change, own);
        }
    return change == COMMAND_DIFFERS && made_old_outputs(earlier->graph->build, recipe)
               ? COMMAND_CHANGED
               : change;
}
