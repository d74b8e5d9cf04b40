#include "cli/formats/exported_build.h"

#include "shared/base/hash.h"
#include "shared/merge/invocations.h"
#include "shared/tools/naming.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static struct exported_invocation invocation_of(const struct build *own, int64_t start_us)
{
    return (struct exported_invocation){
        .own = own,
        .start_us = start_us,
        .end_us = start_us + own->end_us,
        .cpu_us = UNMEASURED,
        .root = NO_PROGRAM,
    };
}

static void find_invocations(struct exported_build *exported)
{
    const struct invocation *invocations = exported->build->invocations.items;

    exported->invocation_count = MAX_OF(exported->build->invocations.count, 1);
    exported->invocations =
        pool_alloc(&exported->pool, exported->invocation_count, sizeof *exported->invocations);
    exported->invocations[0] = exported->overall;
    for (size_t i = 0; i < exported->build->invocations.count; i++)
        exported->invocations[i] = invocation_of(&invocations[i].own, invocations[i].start_us);
}

static void add_cpu(int64_t *total_us, const struct program *program)
{
    if (program->user_us >= 0 || program->system_us >= 0)
        *total_us = MAX_OF(*total_us, 0) + program_cpu_us(program);
}

static void list_steps(struct exported_build *exported)
{
    const struct graph *graph = &exported->graph;
    const struct build *build = exported->build;
    struct buffer tool = {0};

    exported->steps = pool_alloc(&exported->pool, graph->steps.count, sizeof *exported->steps);
    for (size_t i = 0; i < graph->steps.count; i++) {
        buffer_truncate(&tool, 0);
        naming_add_tool(&tool, &build->programs.items[graph->steps.items[i].main]);
        exported->steps[i] =
            (struct exported_step){pool_intern(&exported->pool, buffer_text(&tool)),
                                   graph->keys.keys[i], UNMEASURED, UNMEASURED};
        exported->invocations[build->programs.items[graph->steps.items[i].first].invocation]
            .step_count++;
    }
    exported->overall.step_count = graph->steps.count;
    for (size_t i = 0; i < graph->path.count; i++)
        exported->steps[graph->path.items[i].step].gain_us = graph->path.items[i].gain_us;
    buffer_free(&tool);
}

static int compare_repeats(const void *left, const void *right, void *context)
{
    const struct step_identity *identities = context;

    return COMPARE(identities[*(const uint32_t *)left].repeat,
                   identities[*(const uint32_t *)right].repeat);
}

/* Repeats keep their order, and are counted afresh in each invocation. */
static void find_own_keys(struct exported_build *exported)
{
    const struct graph *graph = &exported->graph;
    uint32_t *order = mem_alloc(graph->steps.count, sizeof *order);
    struct map counts = {0};

    for (uint32_t i = 0; i < graph->steps.count; i++)
        order[i] = i;
    qsort_r(order, graph->steps.count, sizeof *order, compare_repeats, graph->keys.identities);
    for (size_t i = 0; i < graph->steps.count; i++) {
        const char *stem = graph->keys.identities[order[i]].stem;
        uint64_t key = invocation_key(
            stem, exported->build->programs.items[graph->steps.items[order[i]].first].invocation);
        uint32_t number = map_get(&counts, key) == MAP_ABSENT ? 1 : map_get(&counts, key) + 1;

        map_put(&counts, key, number);
        exported->steps[order[i]].own_key =
            number == 1 ? stem : pool_printf(&exported->pool, "%s#%u", stem, number);
    }
    map_free(&counts);
    free(order);
}

static void list_programs(struct exported_build *exported)
{
    const struct build *build = exported->build;

    for (uint32_t i = (uint32_t)build->programs.count; i-- > 0;) {
        struct exported_invocation *invocation =
            &exported->invocations[build->programs.items[i].invocation];
        uint32_t step = exported->graph.steps.of_program[i];

        exported->next_in_invocation[i] = invocation->root;
        invocation->root = i;
        add_cpu(&invocation->cpu_us, &build->programs.items[i]);
        add_cpu(&exported->overall.cpu_us, &build->programs.items[i]);
        if (step != NO_STEP)
            add_cpu(&exported->steps[step].cpu_us, &build->programs.items[i]);
    }
}

/* Users' histories hold these ids, so the recipe must not change. */
static uint64_t identify(const struct build *build, const struct exported_invocation *invocation)
{
    uint64_t id = hash_text(invocation->own->host.name);

    id = hash_mix(id, (uint64_t)(invocation->own->start_time_ns / NS_PER_US));
    id = hash_mix(id, (uint64_t)invocation->own->end_us);
    if (invocation->root == NO_PROGRAM)
        return id;

    const struct program *root = &build->programs.items[invocation->root];
    return hash_mix(hash_mix(id, (uint64_t)root->pid),
                    hash_bytes(root->argv, program_argv_size(root)));
}

void exported_build_make(const struct build *build, struct exported_build *exported)
{
    *exported = (struct exported_build){.build = build, .overall = invocation_of(build, 0)};
    exported->next_in_invocation =
        pool_alloc(&exported->pool, build->programs.count, sizeof(uint32_t));
    graph_make(build, &exported->graph);
    graph_add_keys(&exported->graph);
    find_invocations(exported);
    list_steps(exported);
    if (build->invocations.count > 0)
        find_own_keys(exported);
    list_programs(exported);
    for (size_t i = 0; i < exported->invocation_count; i++) {
        exported->invocations[i].id = identify(build, &exported->invocations[i]);
        /* The underscore keeps a spreadsheet from rounding an id that looks like a number. */
        exported->invocations[i].shown_id = pool_printf(&exported->pool, "%08" PRIx64 "_%08" PRIx64,
                                                        exported->invocations[i].id >> 32,
                                                        exported->invocations[i].id & UINT32_MAX);
        exported->overall.id = hash_mix(exported->overall.id, exported->invocations[i].id);
    }
    if (exported->invocation_count == 1)
        exported->overall.id = exported->invocations[0].id;
}

void exported_build_free(struct exported_build *exported)
{
    graph_free(&exported->graph);
    pool_free(&exported->pool);
}

const char *ending_word(enum ending ending)
{
    static const char *const words[] = {
        [ENDING_UNKNOWN] = "unknown",       [ENDING_EXIT] = "exit",
        [ENDING_SIGNAL] = "signal",         [ENDING_EXEC] = "exec",
        [ENDING_UNFINISHED] = "unfinished",
    };

    return words[ending];
}
