#include "shared/graph/order.h"

#include "shared/graph/schedulers.h"
#include "shared/tools/naming.h"
#include "shared/tools/tool.h"

#include <stdlib.h>

static void reach(struct order_search *search, uint32_t target)
{
    search->visits++;
    if (search->visited_in[target] != search->search)
        *ARRAY_PUSH(&search->queue) = target;
    search->visited_in[target] = search->search;
}

/* Goes on from where the last question about `later` stopped. */
static bool needs(struct order_search *search, uint32_t later, uint32_t earlier)
{
    const struct declared *declared = &search->graph->build->declared;

    if (!search->visited_in)
        search->visited_in = mem_alloc(declared->targets.count, sizeof *search->visited_in);
    if (search->search == 0 || search->start != later) {
        search->search++;
        search->start = later;
        search->queue.count = search->next = 0;
        reach(search, later);
    }
    while (search->visited_in[earlier] != search->search && search->visits < ORDER_MAX_VISITS) {
        if (search->next == search->queue.count)
            return false;

        const struct target *target = &declared->targets.items[search->queue.items[search->next++]];
        for (uint32_t i = 0; i < target->need_count; i++)
            reach(search, declared->needs.items[target->first_need + i]);
    }
    return true;
}

/* A recipe that says `make -j1` knows that the Makefile below needs it. */
static bool is_kept_serial(const struct graph *graph, uint32_t scheduler)
{
    const struct program *programs = graph->build->programs.items;
    bool asked = false;

    for (uint32_t i = scheduler; i != NO_PROGRAM; i = programs[i].parent) {
        if (scheduler_graph_state(graph, i) == GRAPH_NOT_READ)
            continue;

        struct job_limit jobs = scheduler_jobs(graph, i);
        if (asked && !programs[scheduler].in_place)
            return true;
        if (jobs.count > 1)
            return false;
        asked |= jobs.count == 1 && jobs.source == JOBS_FROM_OPTION;
        scheduler = i;
    }
    return false;
}

static enum order_kind declared_order(struct order_search *search, const struct order *order)
{
    const struct graph *graph = search->graph;
    uint32_t a = map_get(&graph->target_by_program, order->branches[0]);
    uint32_t b = map_get(&graph->target_by_program, order->branches[1]);

    if (a == MAP_ABSENT || b == MAP_ABSENT)
        return ORDER_UNKNOWN;
    if (needs(search, MAX_OF(a, b), MIN_OF(a, b)))
        return ORDER_FIXED;
    /* A graph without names, like cargo's, is worked out by us and was written by nobody. */
    if (scheduler_graph_state(graph, order->scheduler) != GRAPH_DECLARED ||
        !scheduler_target_name(graph, order->branches[0]) ||
        !scheduler_target_name(graph, order->branches[1]))
        return ORDER_UNKNOWN;
    return is_kept_serial(graph, order->scheduler) ? ORDER_FIXED : ORDER_NONE_DECLARED;
}

static enum order_kind seen_order(const struct graph *graph, const struct order *order)
{
    const struct program *programs = graph->build->programs.items;
    const struct program *above = &programs[order->scheduler];
    uint32_t first = MIN_OF(order->branches[0], order->branches[1]);
    uint32_t second = MAX_OF(order->branches[0], order->branches[1]);

    if (programs[second].start_us < programs[graph->steps.last_in_process[first]].end_us) {
        bool is_pipeline = naming_is_shell(above) && programs[first].piped;

        return is_pipeline ? ORDER_UNKNOWN : ORDER_NONE_SEEN;
    }
    return program_has_trait(above, TOOL_SCHEDULES) && !program_has_trait(above, TOOL_IN_SEQUENCE)
               ? ORDER_UNKNOWN
               : ORDER_FIXED;
}

struct order order_between(struct order_search *search, uint32_t one, uint32_t other)
{
    const struct program *programs = search->graph->build->programs.items;
    struct order order = {ORDER_FIXED, NO_PROGRAM, {NO_PROGRAM, NO_PROGRAM}};
    uint32_t at[2] = {one, other};

    /* A parent's index is below its child's. */
    while (at[0] != at[1]) {
        size_t side = at[1] > at[0];

        order.branches[side] = at[side];
        at[side] = programs[at[side]].parent;
        if (at[side] == NO_PROGRAM || ++search->visits >= ORDER_MAX_VISITS)
            return (struct order){ORDER_UNKNOWN, NO_PROGRAM, {NO_PROGRAM, NO_PROGRAM}};
    }
    order.scheduler = at[0];
    if (order.branches[0] == NO_PROGRAM || order.branches[1] == NO_PROGRAM)
        return order;
    order.kind = declared_order(search, &order);
    if (order.kind == ORDER_UNKNOWN)
        order.kind = seen_order(search->graph, &order);
    return order;
}

void order_search_free(struct order_search *search)
{
    free(search->visited_in);
    free(search->queue.items);
}
