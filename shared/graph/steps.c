#include "shared/graph/steps.h"

#include "shared/graph/activity.h"
#include "shared/graph/occupancy.h"
#include "shared/graph/roles.h"
#include "shared/graph/step_name.h"
#include "shared/tools/naming.h"
#include "shared/tools/tool.h"

#include <stdlib.h>

/* Starting and ending a process leaves less than this unaccounted for. */
#define LEAST_LOST_WAIT_US (5.0 * US_PER_MS)
#define SLOW_DISK_BYTES_PER_US 50

struct finder {
    const struct build *build;
    const struct program *programs;
    uint32_t count;
    struct steps *steps;
    struct servers servers;
    int64_t *nested_until_us; /* by step */
};

/* The kernel forgets a thread's wait when the thread ends, so of a worker thread's wait the trace
 * has only what came before the last sample. A program that hardly slept until then is taken to
 * have waited as much for the rest of its CPU time, if that much time is unaccounted for. A
 * compiler sleeps only for storage, and its threads come and go between samples. */
static int64_t lost_wait_us(const struct program *program)
{
    if (program->point_count == 0)
        return 0;

    const struct usage_point *last = &program->points[program->point_count - 1];
    double wait = (double)program->cpu_wait_us, cpu = (double)program_cpu_us(program);
    double cpu_seen = (double)last->cpu_us, seen = (double)(last->time_us - program->start_us);
    double unaccounted = (double)(program->end_us - program->start_us) - cpu - wait;
    double reading = (double)MAX_OF(program->read_bytes, 0) / SLOW_DISK_BYTES_PER_US;

    if (unaccounted < LEAST_LOST_WAIT_US || cpu_seen <= 0 || wait < cpu_seen / 10)
        return 0;
    if (unaccounted < wait && tool_of_program(program).tool->style == STYLE_COMPILER)
        return (int64_t)MAX_OF(unaccounted - reading, 0);
    if (cpu_seen + wait < seen * 3 / 4)
        return 0;
    return (int64_t)MIN_OF(MAX_OF(cpu - cpu_seen, 0) * wait / cpu_seen, unaccounted);
}

static uint32_t find_starter(const struct finder *finder, uint32_t index)
{
    if (servers_service(&finder->servers, index) == SERVICE_JOB) {
        uint32_t client = servers_request(&finder->servers, index)->client;

        if (finder->steps->of_program[client] != NO_STEP)
            return client;
    }
    return finder->programs[index].parent < index ? finder->programs[index].parent : NO_PROGRAM;
}

/* A sandbox starts its command from a fork of itself. */
static bool is_stood_in_for(const struct finder *finder, const struct program *program,
                            const struct step *step)
{
    const struct program *parent = &finder->programs[program->parent];

    return (parent->forked ? parent->parent : program->parent) == step->command &&
           program_has_trait(&finder->programs[step->command], TOOL_STANDS_IN);
}

static void add_program(struct finder *finder, uint32_t index, struct step *step, bool is_first)
{
    const struct program *program = &finder->programs[index];
    const struct program *last = &finder->programs[finder->steps->last_in_process[index]];

    if (is_first)
        *step = (struct step){
            .first = index,
            .command = index,
            .main = index,
            .scheduler = find_starter(finder, index),
            .drives = role_drives(finder->steps->roles[index]),
            .ending = last->ending,
            .status = last->status,
            .start_us = MAX_OF(program->start_us, 0),
            .end_us = MAX_OF(last->end_us, MAX_OF(program->start_us, 0)),
            .max_rss_bytes = UNMEASURED,
        };
    else if (!program->forked && is_stood_in_for(finder, program, step))
        step->command = index;
    step->cpu_us += program_cpu_us(program);
    step->cpu_wait_us += MAX_OF(program->cpu_wait_us, 0) + lost_wait_us(program);
    step->max_rss_bytes = MAX_OF(step->max_rss_bytes, program->max_rss_bytes);
}

static void add_own_span(struct finder *finder, uint32_t index, int64_t until_us)
{
    const struct step *step = &finder->steps->items[index];
    struct own_span span = {MAX_OF(finder->nested_until_us[index], step->start_us),
                            MIN_OF(until_us, step->end_us), index};

    if (step->drives && span.start_us < span.end_us)
        *ARRAY_PUSH(&finder->steps->own_spans) = span;
}

/* A unit is nested in the step that started it, for as long as its process lasts. No driver waits
 * for a worker that outlives the build. */
static void nest_unit(struct finder *finder, uint32_t index)
{
    struct steps *steps = finder->steps;
    const struct program *program = &finder->programs[index];
    const struct program *last = &finder->programs[steps->last_in_process[index]];
    uint32_t starter = steps_starter(finder->build, steps, index);
    uint32_t outer = starter == NO_PROGRAM ? NO_STEP : steps->of_program[starter];

    if (outer == NO_STEP || steps->roles[index] == ROLE_SERVER ||
        (steps->items[outer].drives && finder->build->complete &&
         last->ending == ENDING_UNFINISHED))
        return;

    int64_t from_us = MAX_OF(program->start_us, finder->nested_until_us[outer]);
    if (last->end_us > from_us) {
        add_own_span(finder, outer, from_us);
        steps->items[outer].nested_us += last->end_us - from_us;
        finder->nested_until_us[outer] = last->end_us;
    }
}

struct sharing {
    const struct finder *finder;
    const struct request *starter, *served;
};

static void share_stretch(void *context, int64_t from_us, int64_t to_us, int64_t cpu_us)
{
    struct sharing *sharing = context;
    const struct finder *finder = sharing->finder;
    const struct request *end = finder->servers.requests.items + finder->servers.requests.count;
    const struct program *programs = finder->programs;
    const struct steps *steps = finder->steps;

    for (const struct request *next = sharing->served + 1;
         next < end && programs[next->client].start_us <= from_us + (to_us - from_us) / 2; next++)
        if (next->server == sharing->starter->server && role_drives(steps->roles[next->client]) &&
            programs[next->client].invocation == programs[sharing->starter->client].invocation)
            sharing->served = next;
    steps->items[steps->of_program[sharing->starter->client]].cpu_us -= cpu_us;
    steps->items[steps->of_program[sharing->served->client]].cpu_us += cpu_us;
}

/* A server is in the step of the client that started it, but each later client gets the CPU time
 * that it used from then on. */
static void share_server(const struct finder *finder, uint32_t index)
{
    if (servers_service(&finder->servers, index) != SERVICE_SERVER ||
        finder->steps->roles[index] != ROLE_DRIVER)
        return;

    const struct request *starter = servers_request(&finder->servers, index);
    if (role_drives(finder->steps->roles[starter->client]))
        activity_each_stretch(&finder->programs[index], share_stretch,
                              &(struct sharing){finder, starter, starter});
}

/* Threads and pipelines wait side by side, so their waits add up to more than the delay. With a
 * core each they would have run as many at a time as were runnable. */
static void settle_times(struct step *step)
{
    int64_t wall_us = step_wall_us(step);

    step->nested_us = MIN_OF(step->nested_us, wall_us);
    step->wraps_scheduler = step->nested_us > wall_us / 2;

    double own_us = (double)(wall_us - step->nested_us);
    double runnable_us = (double)step->cpu_us + (double)step->cpu_wait_us;
    if (runnable_us > own_us)
        step->cpu_wait_us = (int64_t)(own_us * ((double)step->cpu_wait_us / runnable_us));
}

static int compare_spans(const void *left, const void *right)
{
    const struct own_span *a = left, *b = right;

    return a->start_us != b->start_us ? COMPARE(a->start_us, b->start_us)
                                      : COMPARE(a->step, b->step);
}

static void measure_steps(struct finder *finder)
{
    struct steps *steps = finder->steps;
    uint32_t begun = 0;

    finder->nested_until_us = mem_alloc(steps->count, sizeof *finder->nested_until_us);
    for (uint32_t i = 0; i < finder->count; i++) {
        uint32_t step = steps->of_program[i];

        if (step != NO_STEP)
            add_program(finder, i, &steps->items[step], step == begun);
        if (step == NO_STEP || step == begun)
            nest_unit(finder, i);
        begun += step == begun;
    }
    for (uint32_t i = 0; finder->servers.of_program && i < finder->count; i++)
        share_server(finder, i);
    for (uint32_t i = 0; i < steps->count; i++) {
        add_own_span(finder, i, INT64_MAX);
        settle_times(&steps->items[i]);
    }
    mem_sort(steps->own_spans.items, steps->own_spans.count, sizeof(struct own_span),
             compare_spans);
    free(finder->nested_until_us);
}

static void chain_programs(const struct finder *finder)
{
    struct steps *steps = finder->steps;
    uint32_t *next = steps->next_program = mem_alloc(finder->count, sizeof *next);

    for (size_t i = 0; i < finder->count; i++)
        next[i] = NO_PROGRAM;
    for (uint32_t i = finder->count; i-- > 0;) {
        uint32_t step = steps->of_program[i];

        if (step != NO_STEP && steps->items[step].first != i) {
            next[i] = next[steps->items[step].first];
            next[steps->items[step].first] = i;
        }
    }
}

static void weigh_steps(struct steps *steps)
{
    struct occupancy occupancy;

    occupancy_find(steps, &occupancy);
    for (struct step *step = steps->items; step < steps->items + steps->count; step++)
        if (!step->wraps_scheduler && !step->drives)
            step->weighted_us = occupancy_weighted_us(&occupancy, step->end_us) -
                                occupancy_weighted_us(&occupancy, step->start_us);
    for (size_t i = 0; i < steps->own_spans.count; i++) {
        const struct own_span *span = &steps->own_spans.items[i];

        steps->items[span->step].weighted_us += occupancy_weighted_us(&occupancy, span->end_us) -
                                                occupancy_weighted_us(&occupancy, span->start_us);
    }
    occupancy_free(&occupancy);
}

void steps_find(const struct build *build, struct steps *steps)
{
    struct finder finder = {build, build->programs.items, (uint32_t)build->programs.count,
                            .steps = steps};

    *steps = (struct steps){0};
    servers_find(build, &finder.servers);
    roles_assign(build, &finder.servers, steps);
    steps->items = mem_alloc(steps->count, sizeof *steps->items);
    measure_steps(&finder);
    servers_free(&finder.servers);
    chain_programs(&finder);
    weigh_steps(steps);
    step_names_choose(build, steps);
}

void steps_free(struct steps *steps)
{
    free(steps->items);
    free(steps->of_program);
    free(steps->next_program);
    free(steps->last_in_process);
    free(steps->roles);
    free(steps->own_spans.items);
    pool_free(&steps->pool);
    *steps = (struct steps){0};
}

uint32_t steps_starter(const struct build *build, const struct steps *steps, uint32_t unit)
{
    uint32_t step = steps->of_program[unit], parent = build->programs.items[unit].parent;

    if (step != NO_STEP && steps->items[step].first == unit)
        return steps->items[step].scheduler;
    return parent < unit ? parent : NO_PROGRAM;
}

bool steps_starts_in_sequence(const struct build *build, const struct steps *steps,
                              uint32_t program)
{
    if (!role_drives(steps->roles[program]))
        return naming_is_shell(&build->programs.items[program]);
    return program_has_trait(&build->programs.items[steps->items[steps->of_program[program]].first],
                             TOOL_IN_SEQUENCE);
}

int64_t step_wall_us(const struct step *step)
{
    return step->end_us - step->start_us;
}

bool step_computes(const struct step *step)
{
    return step->cpu_us >= (step_wall_us(step) - step->nested_us - step->cpu_wait_us) / 2;
}

int64_t step_work_us(const struct step *step)
{
    return step_wall_us(step) - step->nested_us - (step_computes(step) ? step->cpu_wait_us : 0);
}
