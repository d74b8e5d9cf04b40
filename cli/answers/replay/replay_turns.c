/* The order in which a scheduler starts those of its steps that are ready.
 *
 * Most go by a fixed order, which the recording shows. From version 1.12, ninja starts the step
 * with the longest chain of steps after it. A recording with several jobs hides that, since such a
 * step may have been ready late. The trace does not hold the version, so the rule is used for a
 * ninja that never broke it. */
#include "cli/answers/replay/replay_plan.h"
#include "shared/base/heap.h"
#include "shared/tools/tool.h"

#include <stdlib.h>

/* ninja fills a slot as soon as it has seen one step end, before it looks at others that have. */
#define NOTICE_US (50 * US_PER_MS)

struct member {
    uint32_t scheduler, step, rank;
    uint32_t chain; /* the most steps that must follow it, one after another */
    int64_t ready_us;
};

/* By step. An edge leads from an earlier step, so going backwards finishes each chain first. */
static struct member *find_members(const struct graph *graph, const struct plan *plan)
{
    const struct step *steps = graph->steps.items;
    struct member *members = mem_alloc(plan->step_count, sizeof *members);

    for (uint32_t i = (uint32_t)plan->step_count; i-- > 0;) {
        struct member *member = &members[i];

        member->scheduler = steps[i].scheduler;
        member->step = i;
        member->rank = plan->tasks.items[plan->units.items[i].first_task].rank;
        for (uint32_t e = graph->first_edge[i]; e < graph->first_edge[i + 1]; e++) {
            uint32_t from = graph->edges[e].from;

            if (steps[from].scheduler != member->scheduler)
                continue;
            member->ready_us = MAX_OF(member->ready_us, steps[from].end_us);
            members[from].chain = MAX_OF(members[from].chain, member->chain + 1);
        }
    }
    return members;
}

static int by_scheduler_and_rank(const void *left, const void *right)
{
    const struct member *a = left, *b = right;

    return a->scheduler != b->scheduler ? COMPARE(a->scheduler, b->scheduler)
                                        : COMPARE(a->rank, b->rank);
}

static bool kept_the_rule(const struct plan *plan, const struct member *members, uint32_t count)
{
    struct heap unready = {0}, ready = {0};
    bool kept = true;

    for (uint32_t i = 0; i < count; i++)
        if (plan->units.items[members[i].step].pool == NO_JOB_POOL)
            heap_push(&unready, members[i].ready_us, i);
    for (uint32_t i = 0; kept && i < count; i++) {
        int64_t start_us = plan->units.items[members[i].step].start_us;

        /* What was ready no later than this step was known to be ready when it started. */
        while (heap_has_up_to(&unready, MAX_OF(start_us - NOTICE_US, members[i].ready_us))) {
            uint32_t index = heap_pop(&unready).value;

            heap_push(&ready, -(int64_t)members[index].chain, index);
        }
        while (kept && heap_has_up_to(&ready, -(int64_t)members[i].chain - 1))
            kept = heap_pop(&ready).value < i;
    }
    heap_free(&unready);
    heap_free(&ready);
    return kept;
}

/* They swap ranks among themselves, so their place among other schedulers' steps stays. */
static void take_turns_by_chain(struct plan *plan, const struct member *members, uint32_t count)
{
    struct heap longest = {0};

    for (uint32_t i = 0; i < count; i++)
        heap_push(&longest, i - (int64_t)members[i].chain * count, members[i].step);
    for (uint32_t i = 0; i < count; i++)
        plan->tasks.items[plan->units.items[heap_pop(&longest).value].first_task].turn =
            members[i].rank;
    heap_free(&longest);
}

void plan_add_turns(const struct graph *graph, struct plan *plan)
{
    struct member *members = find_members(graph, plan);

    for (size_t i = 0; i < plan->tasks.count; i++)
        plan->tasks.items[i].turn = plan->tasks.items[i].rank;
    mem_sort(members, plan->step_count, sizeof *members, by_scheduler_and_rank);
    for (uint32_t first = 0, end = 0; first < plan->step_count; first = end) {
        uint32_t scheduler = members[first].scheduler;

        while (end < plan->step_count && members[end].scheduler == scheduler)
            end++;
        if (scheduler != NO_PROGRAM &&
            program_has_trait(&graph->build->programs.items[scheduler], TOOL_READS_NINJA_FILES) &&
            kept_the_rule(plan, members + first, end - first))
            take_turns_by_chain(plan, members + first, end - first);
    }
    free(members);
}
