/* Steps that run on every build, though nothing was edited. */
#include "cli/answers/findings/context.h"
#include "cli/answers/rebuild/cause_words.h"

/* The build's wall time that goes to those steps. */
static int64_t time_at_stake_us(struct causes *causes, const struct cause *cause)
{
    const struct recipes *recipes = &causes->recipes;
    int64_t weighted_us = 0;

    causes_follow(causes, cause);
    for (size_t i = 0; i < causes->reached.count; i++)
        for (uint32_t step = recipes->list.items[causes->reached.items[i]].first_step;
             step != NO_STEP; step = recipes->next_step[step])
            weighted_us += recipe_step(recipes, step)->weighted_us;
    return weighted_us;
}

void find_never_up_to_date(struct finding_context *context)
{
    struct buffer text = {0};
    struct causes causes;
    int count = 0;

    causes_find_if_rebuilt(context->graph, &causes);
    for (size_t i = 0; i < causes.list.count && count < MOST_OF_A_KIND; i++) {
        const struct cause *cause = &causes.list.items[i];

        if (!cause_recurs(cause) || cause->is_meant)
            continue;
        buffer_truncate(&text, 0);
        cause_add_summary(&text, &causes, cause);
        buffer_add(&text, "; ");
        cause_add_detail(&text, &causes, cause);
        context_add(context, "never_up_to_date",
                    causes.recipes.list.items[cause->roots.items[0]].main_step,
                    time_at_stake_us(&causes, cause),
                    "This build is never up to date: %s. That costs %s of CPU each time.",
                    text.data, units_duration(cause->cpu_us).text)
            ->advice = cause_remedy(cause);
        count++;
    }
    buffer_free(&text);
    causes_free(&causes);
}
