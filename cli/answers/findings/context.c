#include "cli/answers/findings/context.h"

#include "shared/base/path.h"
#include "shared/base/stop_signals.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* As long as Kubernetes allows. A build that went on for longer took no notice of the request. */
#define LONGEST_STOPPING_US (30 * US_PER_S)

static uint32_t *find_configurers(const struct build *build, const struct steps *steps)
{
    uint32_t *configurer = mem_alloc(build->programs.count, sizeof *configurer);

    for (uint32_t i = 0; i < build->programs.count; i++) {
        const struct program *program = &build->programs.items[i];

        configurer[i] = program->parent < i ? configurer[program->parent] : NO_PROGRAM;
        if (configurer[i] == NO_PROGRAM && steps->of_program[i] == NO_STEP && !program->forked &&
            program_has_trait(program, TOOL_CONFIGURES))
            configurer[i] = i;
    }
    return configurer;
}

static struct stop_request find_heeded_request(const struct build *build)
{
    int signal = ending_signal(build->ending, build->status);

    if (build->stop_request.signal && build_failed(build) &&
        build->end_us - build->stop_request.time_us <= LONGEST_STOPPING_US)
        return build->stop_request;
    return (struct stop_request){signal_asks_to_stop(signal) ? signal : 0, build->end_us};
}

void context_open(struct finding_context *context, const struct graph *graph,
                  struct findings *findings)
{
    const struct build *build = graph->build;
    const struct steps *steps = &graph->steps;
    *context = (struct finding_context){
        .build = build,
        .steps = steps,
        .graph = graph,
        .findings = findings,
        .whole_us = build->end_us,
        .failed = build_failed(build),
        .stop = find_heeded_request(build),
        .configurer = find_configurers(build, steps),
        .explained = mem_alloc(steps->count, sizeof(bool)),
        .late_step = NO_STEP,
    };
    occupancy_find(steps, &context->occupancy);
    for (size_t i = 0; i < build->programs.count; i++)
        context->cpu_us += program_cpu_us(&build->programs.items[i]);
    for (size_t i = 0; i < steps->count; i++)
        if (steps->items[i].drives)
            context->work_us += step_wall_us(&steps->items[i]) - steps->items[i].nested_us;
        else if (!steps->items[i].wraps_scheduler)
            context->work_us += step_wall_us(&steps->items[i]);
}

void context_close(struct finding_context *context)
{
    replay_free(context->replay);
    occupancy_free(&context->occupancy);
    free(context->configurer);
    free(context->explained);
}

struct finding *context_add(struct finding_context *context, const char *kind, uint32_t step,
                            int64_t saving_us, const char *format, ...)
{
    struct findings *findings = context->findings;
    struct finding *finding = ARRAY_PUSH(&findings->list);
    va_list arguments;

    va_start(arguments, format);
    const char *message = pool_vprintf(&findings->pool, format, arguments);
    va_end(arguments);
    *finding = (struct finding){
        kind, message, "", saving_us, .step = step, .other_step = NO_STEP, .program = NO_PROGRAM};
    if (step != NO_STEP)
        context->explained[step] = true;
    return finding;
}

void context_point_at(struct finding_context *context, const struct program *program)
{
    context->findings->list.items[context->findings->list.count - 1].program =
        (uint32_t)(program - context->build->programs.items);
}

double context_percent(const struct finding_context *context, int64_t us)
{
    return 100 * (double)us / (double)MAX_OF(context->whole_us, 1);
}

bool context_matters(const struct finding_context *context, int64_t us, int percent)
{
    return us >= NOTICEABLE_US && context_percent(context, us) >= percent;
}

const char *context_name(const struct finding_context *context, uint32_t program)
{
    uint32_t step = context->steps->of_program[program];

    return step == NO_STEP ? context->build->programs.items[program].name
                           : context->steps->items[step].name;
}

/* The program that used the most CPU time decides: under `gcc` that may be cc1, ld or lto1. */
const char *context_advice(const struct finding_context *context, uint32_t index,
                           enum advice_goal goal)
{
    struct pool *pool = &context->findings->pool;

    if (index == NO_STEP)
        return advice_for(context->build, NULL, goal, pool);

    const struct step *step = &context->steps->items[index];
    const struct program *programs = context->build->programs.items;
    const struct program *busiest = &programs[step->main];

    if (step->drives && goal == ADVICE_FASTER &&
        !tool_compiles_or_links(tool_of_program(busiest).tool))
        return pool_printf(pool,
                           "That is the tool's own work, in %s of CPU time. Its own log or profile "
                           "shows what it was doing.",
                           units_duration(step->cpu_us).text);
    for (uint32_t i = step->first; i != NO_PROGRAM && programs[i].start_us <= step->end_us;
         i = context->steps->next_program[i]) {
        if (step->cpu_us > step_wall_us(step) / 10 &&
            program_cpu_us(&programs[i]) > program_cpu_us(busiest))
            busiest = &programs[i];
    }
    return advice_for(context->build, busiest, goal, pool);
}

struct replay_options context_as_recorded(struct finding_context *context)
{
    if (!context->replay) {
        context->replay = replay_prepare(context->graph);
        context->replayed_us = UNMEASURED;
    }
    return replay_as_recorded(context->replay);
}

/* Two replays are compared with each other, so that what both get wrong cancels. */
int64_t context_gain_us(struct finding_context *context, struct prediction changed)
{
    struct replay_options recorded = context_as_recorded(context);

    if (context->replayed_us < 0)
        context->replayed_us = replay_run(context->replay, &recorded).wall_us;
    return MAX_OF(MIN_OF(context->replayed_us, context->build->end_us) - changed.wall_us, 0);
}

bool context_doubts(struct finding_context *context, const struct replay_options *options)
{
    struct doubts doubts = replay_doubts(context->replay, options);

    return doubts_any(&doubts);
}

int64_t step_weigh_us(const struct step *step, int64_t us)
{
    int64_t wall_us = MAX_OF(step_wall_us(step), 1);

    return (int64_t)((double)MIN_OF(us, wall_us) * (double)step->weighted_us / (double)wall_us);
}
