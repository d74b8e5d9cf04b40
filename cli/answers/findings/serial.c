/* Times when one step ran and the other cores had nothing to do. */
#include "cli/answers/findings/context.h"
#include "shared/tools/naming.h"

#include <stdlib.h>

enum {
    ALONE_PERCENT = 10,
    CHAIN_PERCENT = 25,
    SHORTEST_CHAIN = 3,
};

/* Work that keeps more cores than this busy is parallel inside. */
#define SERIAL_CORES 1.5

/* Steps that ran one after another. */
struct chain {
    int64_t start_us, length_us, cpu_us;
    uint32_t count;
    uint32_t longest, last;
    uint32_t needs_last; /* how many read a file of the one before */
};

static bool is_serial(int64_t cpu_us, int64_t wall_us)
{
    return (double)cpu_us < SERIAL_CORES * (double)wall_us;
}

static int64_t *time_alone_by_step(const struct finding_context *context)
{
    const struct stretch *stretches = context->occupancy.stretches.items;
    int64_t *alone_us = mem_alloc(context->steps->count, sizeof *alone_us);

    for (size_t i = 0; i + 1 < context->occupancy.stretches.count; i++)
        if (stretches[i].running == 1)
            alone_us[stretches[i].only] += stretches[i + 1].start_us - stretches[i].start_us;
    return alone_us;
}

static bool add_loneliest_step(struct finding_context *context, const int64_t *alone_us)
{
    const struct step *steps = context->steps->items;
    uint32_t best = NO_STEP;

    for (uint32_t i = 0; i < context->steps->count; i++)
        if (!context->explained[i] && context->configurer[steps[i].first] == NO_PROGRAM &&
            is_serial(steps[i].cpu_us,
                      step_wall_us(&steps[i]) - (steps[i].drives ? steps[i].nested_us : 0)) &&
            (best == NO_STEP || alone_us[i] > alone_us[best]))
            best = i;
    if (best == NO_STEP || !context_matters(context, alone_us[best], ALONE_PERCENT))
        return false;
    context_add(context, "serial_phase", best, alone_us[best],
                "%s ran alone for %s (%.0f%% of the build).", steps[best].name,
                units_duration(alone_us[best]).text, context_percent(context, alone_us[best]))
        ->advice = context_advice(context, best, ADVICE_FASTER);
    return true;
}

/* Starting a late step first cures some of its time alone. Only what would be left, even with all
 * other work beside it, is a second problem. */
static bool add_rest_of_late_step(struct finding_context *context, const int64_t *alone_us)
{
    uint32_t late = context->late_step;

    if (late == NO_STEP)
        return false;

    const struct step *step = &context->steps->items[late];
    int64_t others_us = context->work_us - step_wall_us(step);
    int64_t rest_us =
        MIN_OF(alone_us[late] - context->late_gain_us, step_wall_us(step) - others_us);
    if (!is_serial(step->cpu_us, step_wall_us(step)) ||
        !context_matters(context, rest_us, ALONE_PERCENT))
        return false;

    struct finding *finding =
        context_add(context, "serial_phase", late, rest_us,
                    "Even if it started first, %s %s run alone for %s (%.0f%% of the build).",
                    step->name, context->late_gain_is_unsure ? "might" : "would",
                    units_duration(rest_us).text, context_percent(context, rest_us));
    finding->is_unsure = context->late_gain_is_unsure;
    finding->advice = context_advice(context, late, ADVICE_FASTER);
    return true;
}

/* A script's own time counts too, and its pipelines are not parallel work. */
static void find_configuring(struct finding_context *context)
{
    const struct program *programs = context->build->programs.items;
    const struct program *longest = NULL;
    int64_t total_us = 0, longest_us = 0, covered_us = 0, count = 0;

    for (uint32_t i = 0; i < context->build->programs.count; i++) {
        uint32_t configurer = context->configurer[i];

        count += configurer != NO_PROGRAM && !programs[i].forked;
        if (configurer == NO_PROGRAM || context->steps->of_program[i] != NO_STEP ||
            programs[i].end_us <= covered_us)
            continue;

        int64_t serial_us = occupancy_below_us(
            &context->occupancy, 2, MAX_OF(programs[i].start_us, covered_us), programs[i].end_us);
        covered_us = programs[i].end_us;
        total_us += serial_us;
        if (serial_us > longest_us) {
            longest_us = serial_us;
            longest = &programs[configurer];
        }
    }
    if (!longest || !context_matters(context, total_us, ALONE_PERCENT))
        return;
    context_add(
        context, "serial_phase", NO_STEP, total_us,
        "Configuring (%s, %s programs) did one thing at a time for %s (%.0f%% of the build).",
        longest->name, units_count(count).text, units_duration(total_us).text,
        context_percent(context, total_us))
        ->advice =
        advice_for(context->build, longest, ADVICE_CONFIGURE_FASTER, &context->findings->pool);
    context_point_at(context, longest);
}

static bool reads_from(const struct graph *graph, uint32_t reader, uint32_t writer)
{
    for (uint32_t i = graph->first_edge[reader]; i < graph->first_edge[reader + 1]; i++)
        if (graph->edges[i].from == writer && (graph->edges[i].evidence & EVIDENCE_FILE))
            return true;
    return false;
}

static struct chain find_longest_chain(const struct finding_context *context)
{
    const struct stretch *stretches = context->occupancy.stretches.items;
    const struct step *steps = context->steps->items;
    struct chain chain = {0}, best = {0};

    for (size_t i = 0; i + 1 < context->occupancy.stretches.count; i++) {
        if (stretches[i].running == 0 ||
            (stretches[i].running == 1 && steps[stretches[i].only].drives))
            continue;

        uint32_t only = stretches[i].only;
        if (stretches[i].running > 1 || context->explained[only] ||
            context->configurer[steps[only].first] != NO_PROGRAM) {
            chain = (struct chain){0};
            continue;
        }

        int64_t length_us = stretches[i + 1].start_us - stretches[i].start_us;
        if (chain.count++ == 0)
            chain.start_us = stretches[i].start_us;
        else
            chain.needs_last += reads_from(context->graph, only, chain.last);
        chain.last = only;
        if (chain.count == 1 || step_wall_us(&steps[only]) > step_wall_us(&steps[chain.longest]))
            chain.longest = only;
        chain.length_us += length_us;
        chain.cpu_us += (int64_t)((double)steps[only].cpu_us * (double)length_us /
                                  (double)step_wall_us(&steps[only]));
        if (chain.count >= SHORTEST_CHAIN && chain.length_us > best.length_us)
            best = chain;
    }
    return best;
}

static const char *advise_on_chain(struct finding_context *context, const struct chain *chain)
{
    uint32_t index = context->steps->items[chain->longest].scheduler;
    const struct program *scheduler =
        index == NO_PROGRAM ? NULL : &context->build->programs.items[index];

    if (chain->needs_last == chain->count - 1)
        return "Each read a file that the one before it wrote.";
    if (scheduler && (naming_is_shell(scheduler) || program_has_trait(scheduler, TOOL_IN_SEQUENCE)))
        return pool_printf(&context->findings->pool,
                           "%s waits for each command before it starts the next.", scheduler->name);
    return advice_for(context->build, scheduler, ADVICE_RUN_SIDE_BY_SIDE, &context->findings->pool);
}

static void find_chain(struct finding_context *context)
{
    struct chain chain = find_longest_chain(context);

    if (!context_matters(context, chain.length_us, CHAIN_PERCENT) ||
        !is_serial(chain.cpu_us, chain.length_us))
        return;
    context_add(context, "serial_phase", chain.longest, chain.length_us,
                "From %s, %s steps ran one at a time for %s (%.0f%% of the build). The longest was "
                "%s.",
                units_duration(chain.start_us).text, units_count(chain.count).text,
                units_duration(chain.length_us).text, context_percent(context, chain.length_us),
                context->steps->items[chain.longest].name)
        ->advice = advise_on_chain(context, &chain);
}

void find_serial_phases(struct finding_context *context)
{
    double cores = context->build->host.cores;

    find_configuring(context);
    /* With one step, or one core that was kept busy, nothing else could have run. */
    if (context->too_few_jobs || context->shares_host || context->steps->count < 2 ||
        (cores > 0 && cores < SERIAL_CORES &&
         (double)context->cpu_us > cores / 2 * (double)context->build->end_us))
        return;

    /* Where every step ran alone, to name one is enough. */
    int most = context->occupancy.most_running > 1 ? MOST_OF_A_KIND : 1;
    int64_t *alone_us = time_alone_by_step(context);
    int found = find_serial_sub_builds(context, alone_us);
    found += add_rest_of_late_step(context, alone_us);
    while (found < most && add_loneliest_step(context, alone_us))
        found++;
    if (found < most)
        find_chain(context);
    free(alone_us);
}
