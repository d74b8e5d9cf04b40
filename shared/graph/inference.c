#include "shared/graph/inference.h"

#include "shared/tools/naming.h"
#include "shared/tools/tool.h"

#include <stdlib.h>

/* When many steps wait for many, each waits for only this many, which keeps the edges linear. */
#define MAX_SHARED_BARRIER 8

/* In the order of their bits. */
static const struct evidence_kind *const kinds[] = {
    &file_evidence,    &script_evidence,   &recipe_evidence, &idle_slot_evidence,
    &nesting_evidence, &declared_evidence, &output_evidence,
};
_Static_assert(1 << ARRAY_LEN(kinds) == EVIDENCE_END, "each bit has a kind of evidence");

struct step_state {
    int64_t head_us;    /* the longest chain up to its start */
    uint32_t last_edge; /* one past the latest edge from it, or 0 */
    bool is_awaited;    /* a later step of its scheduler waits for all of it */
};

const char *evidence_name(enum evidence evidence)
{
    return kinds[__builtin_ctz(evidence)]->name;
}

uint32_t inference_parent_unit(const struct inference *inference, uint32_t unit)
{
    uint32_t program = steps_starter(inference->build, inference->steps, unit);

    if (program == NO_PROGRAM)
        return NO_PROGRAM;

    uint32_t step = inference->steps->of_program[program];
    return step == NO_STEP ? program : inference->steps->items[step].first;
}

struct parent *inference_find_parent(const struct inference *inference, uint32_t unit)
{
    uint32_t index = map_get(&inference->parent_by_unit, unit);

    return index == MAP_ABSENT ? NULL : &inference->parents.items[index];
}

static struct parent *add_parent(struct inference *inference, uint32_t unit, bool in_sequence)
{
    map_put(&inference->parent_by_unit, unit, (uint32_t)inference->parents.count);

    struct parent *parent = ARRAY_PUSH(&inference->parents);
    *parent = (struct parent){.unit = unit, .last_step = NO_STEP, .in_sequence = in_sequence};
    return parent;
}

/* A step becomes a parent when it starts its first scheduler. In a merged build, a host is the
 * parent of its invocations and runs them as a script would. It has a number that no program has.
 */
static struct parent *parent_of(struct inference *inference, uint32_t child)
{
    const struct build *build = inference->build;
    uint32_t unit = inference_parent_unit(inference, child);
    bool is_root = unit == NO_PROGRAM;

    if (is_root && build->invocations.count == 0)
        return NULL;
    if (is_root)
        unit = (uint32_t)build->programs.count + build_host_of(build, child);

    struct parent *parent = inference_find_parent(inference, unit);
    if (parent)
        return parent;
    return add_parent(inference, unit,
                      is_root ||
                          steps_starts_in_sequence(build, inference->steps,
                                                   steps_starter(build, inference->steps, child)));
}

/* A script may end with a scheduler that runs no step, as cmake ends with `ninja -t restat`. Its
 * last steps are then those that this waited for. */
static void add_unfollowed_barrier(const struct inference *inference, const struct parent *parent,
                                   edge_array *edges)
{
    const struct step *steps = inference->steps->items;

    if (!parent->in_sequence ||
        (parent->last_step != NO_STEP && steps[parent->last_step].first >= parent->barrier_since))
        return;
    for (size_t i = 0; i < parent->barrier.count; i++)
        if (steps[parent->barrier.items[i].from].first > parent->unit)
            *ARRAY_PUSH(edges) = parent->barrier.items[i];
}

void inference_add_last_steps(struct inference *inference, uint32_t unit, int64_t until_us,
                              enum evidence evidence, edge_array *edges)
{
    *ARRAY_PUSH(&inference->stack) = unit;
    while (inference->stack.count > 0) {
        uint32_t inner = inference->stack.items[--inference->stack.count];
        uint32_t step = inference->steps->of_program[inner];
        const struct parent *parent = inference_find_parent(inference, inner);

        if (step != NO_STEP && (inner == unit || !inference->states[step].is_awaited) &&
            inference->steps->items[step].end_us <= until_us)
            *ARRAY_PUSH(edges) = (struct edge){step, (uint8_t)evidence, 0};
        if (!parent)
            continue;
        add_unfollowed_barrier(inference, parent, edges);
        for (size_t i = 0; i < parent->children.count; i++)
            *ARRAY_PUSH(&inference->stack) = parent->children.items[i];
        for (size_t i = 0; i < parent->unfollowed.nodes.count; i++)
            *ARRAY_PUSH(&inference->stack) = parent->unfollowed.nodes.items[i].value;
    }
}

static int64_t ready_us(const struct inference *inference, const struct edge *edge)
{
    return inference->states[edge->from].head_us + edge_lead_us(inference->steps, edge);
}

static int latest_ready_first(const void *left, const void *right, void *inference)
{
    const struct edge *a = left, *b = right;
    int64_t a_us = ready_us(inference, a), b_us = ready_us(inference, b);

    return a_us != b_us ? COMPARE(b_us, a_us) : COMPARE(b->from, a->from);
}

void inference_narrow(struct inference *inference, edge_array *barrier)
{
    struct edge *edges = barrier->items;

    if (barrier->count <= MAX_SHARED_BARRIER)
        return;
    qsort_r(edges, barrier->count, sizeof *edges, latest_ready_first, inference);
    for (size_t i = MAX_SHARED_BARRIER; i < barrier->count; i++)
        if (edges[i].from > edges[MAX_SHARED_BARRIER - 1].from)
            edges[MAX_SHARED_BARRIER - 1] = edges[i];
    barrier->count = MAX_SHARED_BARRIER;
}

static void add_edges(edge_array *to, const edge_array *from)
{
    for (size_t i = 0; i < from->count; i++)
        *ARRAY_PUSH(to) = from->items[i];
}

/* Whether it is a step that waits for a sibling which has already waited at the barrier. */
static bool is_past_barrier(const struct inference *inference, const struct visit *visit)
{
    for (size_t i = 0; visit->step != NO_STEP && i < visit->edges.count; i++) {
        const struct step *from = &inference->steps->items[visit->edges.items[i].from];

        if (from->scheduler == visit->parent->unit && from->first >= visit->parent->barrier_since)
            return true;
    }
    return false;
}

static void join_parent(struct inference *inference, struct visit *visit)
{
    struct parent *parent = visit->parent;

    if (parent->in_sequence)
        heap_push(&parent->unfollowed, visit->end_us, visit->unit);
    else
        *ARRAY_PUSH(&parent->children) = visit->unit;
    if (visit->step != NO_STEP)
        parent->last_step = visit->step;
    if (visit->barrier.count > 0) {
        parent->barrier.count = 0;
        add_edges(&parent->barrier, &visit->barrier);
        parent->barrier_is_used = false;
        parent->barrier_since = visit->unit;
    }
    if (is_past_barrier(inference, visit))
        return;
    if (parent->barrier_is_used)
        inference_narrow(inference, &parent->barrier);
    parent->barrier_is_used = true;
    add_edges(&visit->edges, &parent->barrier);
}

/* Keeps one edge from each step: with all the evidence and the least overlap. */
static void store_edges(struct inference *inference, const struct visit *visit, edge_array *all)
{
    const struct step *steps = inference->steps->items;
    struct step_state *to = &inference->states[visit->step];
    size_t first = all->count;

    for (size_t i = 0; i < visit->edges.count; i++) {
        const struct edge *edge = &visit->edges.items[i];
        struct step_state *from = &inference->states[edge->from];
        int64_t time_us = ready_us(inference, edge);

        if (from->last_edge > first && from->last_edge <= all->count) {
            struct edge *kept = all->items + from->last_edge - 1;

            kept->evidence |= edge->evidence;
            kept->overlap_us = MIN_OF(kept->overlap_us, edge->overlap_us);
        } else {
            *ARRAY_PUSH(all) = *edge;
            from->last_edge = (uint32_t)all->count;
        }
        from->is_awaited |=
            edge->overlap_us == 0 && steps[edge->from].scheduler == steps[visit->step].scheduler;
        to->head_us = MAX_OF(to->head_us, time_us);
    }
}

static void begin_visit(struct inference *inference, uint32_t unit, struct visit *visit)
{
    const struct steps *steps = inference->steps;

    visit->unit = unit;
    visit->step = steps->of_program[unit];
    visit->start_us = inference->programs[unit].start_us;
    visit->end_us = inference->programs[steps->last_in_process[unit]].end_us;
    visit->parent = parent_of(inference, unit);
    visit->edges.count = visit->barrier.count = 0;
}

static void free_inference(struct inference *inference)
{
    for (size_t i = 0; i < inference->parents.count; i++) {
        free(inference->parents.items[i].barrier.items);
        free(inference->parents.items[i].children.items);
        heap_free(&inference->parents.items[i].unfollowed);
    }
    free(inference->parents.items);
    map_free(&inference->parent_by_unit);
    free(inference->stack.items);
    free(inference->states);
}

void inference_find_edges(struct graph *graph)
{
    const struct steps *steps = &graph->steps;
    struct inference inference = {graph, graph->build, graph->build->programs.items, steps,
                                  .states = mem_alloc(steps->count, sizeof *inference.states)};
    void *states[ARRAY_LEN(kinds)];
    struct visit visit = {0};
    edge_array all = {0};

    for (size_t k = 0; k < ARRAY_LEN(kinds); k++)
        states[k] = kinds[k]->open ? kinds[k]->open(&inference) : NULL;
    graph->first_edge = mem_alloc(steps->count + 1, sizeof *graph->first_edge);
    for (uint32_t i = 0; i < graph->build->programs.count; i++) {
        const struct program *program = &inference.programs[i];

        if (steps->of_program[i] != NO_STEP && steps->items[steps->of_program[i]].first != i)
            continue;
        begin_visit(&inference, i, &visit);
        for (size_t k = 0; k < ARRAY_LEN(kinds); k++)
            kinds[k]->visit(states[k], &inference, &visit);
        if (visit.parent)
            join_parent(&inference, &visit);
        if (visit.step == NO_STEP) {
            bool in_sequence =
                program_has_trait(program, TOOL_IN_SEQUENCE) || naming_is_shell(program);

            add_edges(&add_parent(&inference, i, in_sequence)->barrier, &visit.edges);
        } else {
            store_edges(&inference, &visit, &all);
            graph->first_edge[visit.step + 1] = (uint32_t)all.count;
        }
    }
    graph->edges = all.items;
    for (size_t k = 0; k < ARRAY_LEN(kinds); k++)
        if (kinds[k]->close)
            kinds[k]->close(states[k]);
    free(visit.edges.items);
    free(visit.barrier.items);
    free_inference(&inference);
}
