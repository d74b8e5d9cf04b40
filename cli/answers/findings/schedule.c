/* Time that another schedule would save: more jobs, or another order. */
#include "cli/answers/findings/context.h"
#include "shared/graph/schedulers.h"

#include <math.h>
#include <stdlib.h>

enum {
    MORE_JOBS_PERCENT = 20,
    LONG_STEP_PERCENT = 10,
    EARLIER_START_PERCENT = 5,
    MOST_REPLAYS = 4, /* for each kind */
    MOST_JOBS = 4096,
};

/* How long a scheduler may take to fill a free slot. */
#define DISPATCH_US (50 * US_PER_MS)

static const char *saves(bool is_unsure)
{
    return is_unsure ? "may save" : "saves about";
}

static const char *caveat(bool is_unsure)
{
    return is_unsure ? " That figure is unsure, as the replay behind it is unreliable." : "";
}

/* Whether the outermost make, ninja or cargo was held to fewer jobs than that. If it was not, then
 * dependencies that the trace does not show kept the steps apart. */
static bool was_held_below(const struct finding_context *context, uint32_t jobs)
{
    for (size_t i = 0; i < context->build->programs.count; i++) {
        if (context->steps->of_program[i] != NO_STEP || context->configurer[i] != NO_PROGRAM)
            continue;

        struct tool_call call = tool_of_program(&context->build->programs.items[i]);
        if (!tool_has(&call, TOOL_OBEYS_JOBS))
            continue;

        struct job_limit limit = scheduler_jobs(context->graph, (uint32_t)i);
        if (limit.source == JOBS_UNKNOWN)
            return tool_has(&call, TOOL_SERIAL_BY_DEFAULT);
        return limit.count > 0 && limit.count < jobs;
    }
    return false;
}

/* Repeats of a command that writes nothing are most often $(shell ...) calls, which an older trace
 * does not show as such. They have a better cure anyway. */
static bool needs_no_slot(const struct finding_context *context, uint32_t step)
{
    return context->repeats_commands && context->explained[step] &&
           !context->steps->items[step].writes;
}

/* What more jobs save, without the steps that they cannot overlap. */
static int64_t gain_of_jobs_us(struct finding_context *context, struct replay_options more,
                               struct prediction predicted)
{
    int64_t gain_us = context_gain_us(context, predicted);
    int64_t *saved_us = mem_alloc(context->steps->count, sizeof *saved_us);
    struct replay_options recorded = context_as_recorded(context);

    for (uint32_t i = 0; i < context->steps->count; i++) {
        if (needs_no_slot(context, i)) {
            saved_us[i] = step_wall_us(&context->steps->items[i]);
            recorded.saved_us = more.saved_us = saved_us;
        }
    }
    if (more.saved_us) {
        int64_t rest_us = replay_run(context->replay, &recorded).wall_us -
                          replay_run(context->replay, &more).wall_us;

        gain_us = MIN_OF(gain_us, rest_us);
    }
    free(saved_us);
    return gain_us;
}

void find_idle_cores(struct finding_context *context)
{
    const struct build *build = context->build;
    uint32_t jobs = (uint32_t)MIN_OF(floor(MAX_OF(build->host.cores, 0)), MOST_JOBS);
    uint32_t had = context->occupancy.most_running;

    if (jobs < 2 || context->shares_host || !was_held_below(context, jobs) ||
        (double)context->cpu_us > 0.75 * build->host.cores * (double)build->end_us)
        return;

    struct replay_options options = context_as_recorded(context);
    had = MIN_OF(had, options.jobs);
    for (int replays = 0; replays < MOST_REPLAYS && jobs > had; replays++, jobs /= 2) {
        options.jobs = jobs;

        struct prediction more = replay_run(context->replay, &options);
        if (build->host.memory_bytes > 0 && more.peak_memory_bytes > build->host.memory_bytes)
            continue;

        int64_t gain_us = gain_of_jobs_us(context, options, more);
        if (!context_matters(context, gain_us, MORE_JOBS_PERCENT))
            return;

        struct finding *finding = context_add(context, "idle_cores", NO_STEP, gain_us,
                                              "The build ran %u step%s at a time, on %.3g cores.",
                                              had, had == 1 ? "" : "s", build->host.cores);
        finding->is_unsure = context_doubts(context, &options);
        finding->advice =
            pool_printf(&context->findings->pool, "Run it with -j%u: that %s %s of %s.%s", jobs,
                        saves(finding->is_unsure), units_duration(gain_us).text,
                        units_duration(build->end_us).text, caveat(finding->is_unsure));
        context->too_few_jobs = true;
        return;
    }
}

struct latecomer {
    uint32_t step;
    int64_t ready_us;
    int64_t bound_us; /* the most that an earlier start could gain */
};

static int64_t ready_time_us(const struct finding_context *context, uint32_t index)
{
    const struct step *steps = context->steps->items;
    const struct graph *graph = context->graph;
    int64_t ready_us = context->build->programs.items[steps[index].scheduler].start_us;

    for (uint32_t i = graph->first_edge[index]; i < graph->first_edge[index + 1]; i++)
        ready_us =
            MAX_OF(ready_us, steps[graph->edges[i].from].end_us - graph->edges[i].overlap_us);
    return ready_us;
}

static int most_promising_first(const void *left, const void *right)
{
    const struct latecomer *a = left, *b = right;

    return a->bound_us != b->bound_us ? COMPARE(b->bound_us, a->bound_us)
                                      : COMPARE(b->step, a->step);
}

/* A step that let a free slot go by was waiting for something that the trace does not show. So,
 * most likely, was one that followed a single round of steps. */
static bool waited_for_a_slot(const struct finding_context *context, const struct latecomer *late,
                              uint32_t jobs)
{
    const struct occupancy *occupancy = &context->occupancy;
    int64_t start_us = context->steps->items[late->step].start_us;
    int64_t lately_us = MAX_OF(late->ready_us, start_us - 4 * DISPATCH_US);

    if (occupancy_below_us(occupancy, jobs, late->ready_us, start_us) >
            (start_us - late->ready_us) / 4 ||
        occupancy_below_us(occupancy, jobs, lately_us, start_us) > DISPATCH_US)
        return false;
    return occupancy_at(occupancy, start_us) > 1 ||
           (late->step > 0 &&
            context->steps->items[late->step - 1].start_us > late->ready_us + DISPATCH_US);
}

static void add_late_step(struct finding_context *context, const struct latecomer *late,
                          int64_t gain_us, bool is_unsure)
{
    const struct step *step = &context->steps->items[late->step];
    /* If every other step had just ended, it may equally have needed them all. */
    bool is_certain = occupancy_at(&context->occupancy, step->start_us) > 1;

    struct finding *finding = context_add(
        context, "late_long_step", late->step, gain_us,
        "%s (%s) %s at %s but started at %s. %s %s %s.%s", step->name,
        units_duration(step_wall_us(step)).text,
        is_certain ? "was ready" : "had every file that it read",
        units_duration(late->ready_us).text, units_duration(step->start_us).text,
        is_certain ? "Starting it first" : "If it needs nothing else, starting it first",
        saves(is_unsure), units_duration(gain_us).text, caveat(is_unsure));
    finding->is_unsure = context->late_gain_is_unsure = is_unsure;
    finding->advice = advice_for(context->build, &context->build->programs.items[step->scheduler],
                                 ADVICE_START_SOONER, &context->findings->pool);
    context->late_step = late->step;
    context->late_gain_us = gain_us;
}

void find_late_steps(struct finding_context *context)
{
    const struct steps *steps = context->steps;
    ARRAY(struct latecomer) late = {0};

    if (context->too_few_jobs || context->occupancy.most_running < 2 || !context->build->has_files)
        return;
    for (uint32_t i = 0; i < steps->count; i++) {
        const struct step *step = &steps->items[i];

        if (step->wraps_scheduler || step->scheduler == NO_PROGRAM || context->explained[i] ||
            !context_matters(context, step_wall_us(step), LONG_STEP_PERCENT))
            continue;

        int64_t ready_us = ready_time_us(context, i);
        int64_t bound_us = MIN_OF(step->start_us - ready_us, step_wall_us(step));
        /* One of many equals is not late: some step has to be last. */
        if (context_matters(context, bound_us, LONG_STEP_PERCENT) &&
            step_wall_us(step) > context->work_us / (int64_t)steps->count * 3 / 2)
            *ARRAY_PUSH(&late) = (struct latecomer){i, ready_us, bound_us};
    }
    mem_sort(late.items, late.count, sizeof *late.items, most_promising_first);

    /* The gains of two such steps do not add up, so only the best is given. */
    bool *urgent = mem_alloc(steps->count, sizeof *urgent);
    const struct latecomer *best = NULL;
    int64_t best_gain_us = 0;
    for (size_t i = 0; i < MIN_OF(late.count, MOST_REPLAYS); i++) {
        struct replay_options options = context_as_recorded(context);

        if (!waited_for_a_slot(context, &late.items[i], options.jobs))
            continue;
        options.urgent = urgent;
        urgent[late.items[i].step] = true;

        int64_t gain_us = context_gain_us(context, replay_run(context->replay, &options));
        urgent[late.items[i].step] = false;
        if (gain_us > best_gain_us) {
            best_gain_us = gain_us;
            best = &late.items[i];
        }
    }
    if (best && context_matters(context, best_gain_us, EARLIER_START_PERCENT)) {
        struct replay_options options = context_as_recorded(context);

        options.urgent = urgent;
        urgent[best->step] = true;
        add_late_step(context, best, best_gain_us, context_doubts(context, &options));
    }
    free(urgent);
    free(late.items);
}
