/* Nested makes that ran one step at a time: for want of the jobserver, or in a loop. */
#include "cli/answers/findings/context.h"
#include "shared/tools/tool.h"

#include <stdlib.h>
#include <string.h>

enum {
    GAIN_PERCENT = 20,
};

/* The nested makes that have one fault, and what their steps lose by it. */
struct suspects {
    bool *is_member; /* by program */
    uint32_t first, count;
};

static bool is_make(const struct finding_context *context, uint32_t index)
{
    const struct program *program = &context->build->programs.items[index];

    return context->steps->of_program[index] == NO_STEP &&
           context->configurer[index] == NO_PROGRAM && !program->forked &&
           program_has_trait(program, TOOL_SERIAL_BY_DEFAULT);
}

static void add_suspect(struct suspects *suspects, uint32_t program)
{
    suspects->is_member[program] = true;
    if (suspects->count++ == 0)
        suspects->first = program;
}

/* Those that fell back on one job, under a make that had more. */
static void find_lost_makes(const struct finding_context *context, struct suspects *suspects)
{
    const struct build *build = context->build;
    bool *has_jobs =
        mem_alloc(build->programs.count, sizeof *has_jobs); /* or a make above it has */

    for (uint32_t i = 0; i < build->programs.count; i++) {
        uint32_t parent = build->programs.items[i].parent;
        const struct scheduler_facts *facts =
            is_make(context, i) ? declared_find_scheduler(&build->declared, i) : NULL;

        has_jobs[i] = parent < i && has_jobs[parent];
        if (facts && has_jobs[i] && facts->jobs.source == JOBS_BY_DEFAULT)
            add_suspect(suspects, i);
        else if (facts && facts->jobs.count > 0)
            has_jobs[i] = facts->jobs.count > 1;
    }
    free(has_jobs);
}

static bool is_in_another_folder(const struct program *one, const struct program *other)
{
    struct tool_call a = tool_of_program(one), b = tool_of_program(other);
    const char *first = tool_folder_option(&a), *second = tool_folder_option(&b);

    return one->cwd != other->cwd || strcmp(first ? first : "", second ? second : "") != 0;
}

/* Those that one step ran in turn, each in its own folder. */
static void find_looped_makes(const struct finding_context *context, struct suspects *suspects)
{
    const struct program *programs = context->build->programs.items;
    /* By step. The root is in no loop, so 0 stands for none. */
    uint32_t *latest = mem_alloc(context->steps->count, sizeof *latest);

    for (uint32_t i = 0; i < context->build->programs.count; i++) {
        uint32_t outer =
            programs[i].parent < i ? context->steps->of_program[programs[i].parent] : NO_STEP;

        if (outer == NO_STEP || !is_make(context, i))
            continue;

        uint32_t before = latest[outer];
        latest[outer] = i;
        if (!before || programs[before].end_us > programs[i].start_us ||
            !is_in_another_folder(&programs[before], &programs[i]))
            continue;
        if (!suspects->is_member[before])
            add_suspect(suspects, before);
        add_suspect(suspects, i);
    }
    free(latest);
}

static bool is_suspects_step(const struct finding_context *context, const struct suspects *suspects,
                             uint32_t step)
{
    uint32_t scheduler = context->steps->items[step].scheduler;

    return scheduler != NO_PROGRAM && suspects->is_member[scheduler];
}

/* Their steps' time alone, less the longest chain that would stay: steps that need each other's
 * files, and for a loop also the steps of any one folder. */
static int64_t gain_of_curing(const struct finding_context *context,
                              const struct suspects *suspects, const int64_t *alone_us,
                              bool is_loop)
{
    const struct graph *graph = context->graph;
    const struct step *steps = context->steps->items;
    int64_t *chain_us = mem_alloc(context->steps->count, sizeof *chain_us);
    int64_t *make_us = mem_alloc(context->build->programs.count, sizeof *make_us);
    int64_t total_us = 0, longest_us = 0;

    for (uint32_t i = 0; i < context->steps->count; i++) {
        if (!is_suspects_step(context, suspects, i) || context->explained[i])
            continue;
        chain_us[i] = is_loop ? make_us[steps[i].scheduler] : 0;
        for (uint32_t at = graph->first_edge[i]; at < graph->first_edge[i + 1]; at++)
            if (graph->edges[at].evidence & EVIDENCE_FILE)
                chain_us[i] = MAX_OF(chain_us[i], chain_us[graph->edges[at].from]);
        chain_us[i] += alone_us[i];
        make_us[steps[i].scheduler] = chain_us[i];
        total_us += alone_us[i];
        longest_us = MAX_OF(longest_us, chain_us[i]);
    }
    free(make_us);
    free(chain_us);
    return total_us - longest_us;
}

static bool examine(struct finding_context *context, const int64_t *alone_us, bool is_loop)
{
    const struct build *build = context->build;
    struct pool *pool = &context->findings->pool;
    struct suspects suspects = {mem_alloc(build->programs.count, sizeof(bool)), 0, 0};

    if (is_loop)
        find_looped_makes(context, &suspects);
    else
        find_lost_makes(context, &suspects);

    int64_t gain_us =
        suspects.count > 0 ? gain_of_curing(context, &suspects, alone_us, is_loop) : 0;
    bool matters = context_matters(context, gain_us, GAIN_PERCENT);
    if (matters) {
        const struct program *first = &build->programs.items[suspects.first];

        context_add(context, "serial_phase", NO_STEP, gain_us,
                    "%s%s %s, which cost up to %s (%.0f%% of the build).", first->name,
                    suspects.count > 1 ? pool_printf(pool, " and %u more", suspects.count - 1) : "",
                    is_loop ? "ran in turn, in a loop over subfolders"
                            : "lost the jobserver and ran one step at a time",
                    units_duration(gain_us).text, context_percent(context, gain_us))
            ->advice =
            advice_for(build, first, is_loop ? ADVICE_UNROLL_LOOP : ADVICE_SHARE_JOBS, pool);
        context_point_at(context, first);
        /* A step that is far longer than the gain is a problem of its own. */
        for (uint32_t i = 0; i < context->steps->count; i++)
            context->explained[i] |=
                is_suspects_step(context, &suspects, i) && alone_us[i] < 2 * gain_us;
    }
    free(suspects.is_member);
    return matters;
}

int find_serial_sub_builds(struct finding_context *context, const int64_t *alone_us)
{
    int lost = examine(context, alone_us, false);

    return lost + examine(context, alone_us, true);
}
