/* Time in which a scheduler computed, and no step ran. */
#include "cli/answers/findings/context.h"

enum {
    OVERHEAD_PERCENT = 25,
};

/* Starting a step takes a scheduler up to about this much of its own time. */
#define START_COST_US US_PER_MS

struct overhead {
    const struct program *worst;
    int64_t worst_us, total_us;
    int64_t runs; /* of schedulers */
};

/* Schedulers that ran side by side may each count one idle moment, so the sum is cut to all such
 * moments. */
static struct overhead measure_overhead(const struct finding_context *context)
{
    const struct build *build = context->build;
    struct overhead overhead = {0};

    for (size_t i = 0; i < build->programs.count; i++) {
        const struct program *program = &build->programs.items[i];

        if (context->steps->of_program[i] != NO_STEP || context->configurer[i] != NO_PROGRAM ||
            program->forked || !program_has_trait(program, TOOL_OBEYS_JOBS))
            continue;

        int64_t idle_us =
            occupancy_below_us(&context->occupancy, 1, program->start_us, program->end_us);
        int64_t own_us = MIN_OF(idle_us, program_cpu_us(program) + MAX_OF(program->cpu_wait_us, 0));
        overhead.total_us += own_us;
        overhead.runs++;
        if (own_us > overhead.worst_us) {
            overhead.worst_us = own_us;
            overhead.worst = program;
        }
    }
    overhead.total_us =
        MIN_OF(overhead.total_us, occupancy_below_us(&context->occupancy, 1, 0, build->end_us));
    return overhead;
}

/* A scheduler that started nothing at all is the build's only step. */
static bool ran_by_itself(const struct finding_context *context)
{
    const struct program *last =
        &context->build->programs.items[context->steps->last_in_process[0]];

    return context->steps->of_program[0] != NO_STEP && program_has_trait(last, TOOL_OBEYS_JOBS);
}

static struct overhead measure_lone_scheduler(const struct finding_context *context)
{
    const struct program *last =
        &context->build->programs.items[context->steps->last_in_process[0]];
    int64_t own_us =
        MIN_OF(last->end_us - last->start_us, program_cpu_us(last) + MAX_OF(last->cpu_wait_us, 0));

    return (struct overhead){last, own_us, own_us, 1};
}

static bool rebuilt_nothing(const struct finding_context *context)
{
    for (size_t i = 0; i < context->steps->count; i++)
        if (context->steps->items[i].writes)
            return false;
    return context->build->has_files;
}

static int64_t count_children(const struct finding_context *context,
                              const struct program *scheduler)
{
    int64_t count = 0;

    for (size_t i = 0; i < context->steps->count; i++)
        count += context->steps->items[i].scheduler == scheduler - context->build->programs.items;
    return count;
}

void find_scheduler_overhead(struct finding_context *context)
{
    struct overhead overhead =
        ran_by_itself(context) ? measure_lone_scheduler(context) : measure_overhead(context);
    struct pool *pool = &context->findings->pool;

    if (!overhead.worst || !context_matters(context, overhead.total_us, OVERHEAD_PERCENT))
        return;

    bool only_starts_steps = program_cpu_us(overhead.worst) <
                             2 * START_COST_US * count_children(context, overhead.worst);
    const char *tool = tool_of_program(overhead.worst).name;
    context_add(
        context, "scheduler_overhead", NO_STEP, overhead.total_us,
        "%s itself took %s (%.0f%% of the build)%s, while no step ran%s.", tool,
        units_duration(overhead.total_us).text, context_percent(context, overhead.total_us),
        overhead.runs > 1 ? pool_printf(pool, " in %s runs", units_count(overhead.runs).text) : "",
        rebuilt_nothing(context) ? ", and nothing was rebuilt" : "")
        ->advice = advice_for(context->build, only_starts_steps ? NULL : overhead.worst,
                              ADVICE_LESS_OVERHEAD, pool);
    context_point_at(context, overhead.worst);
}
