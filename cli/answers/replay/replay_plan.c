#include "cli/answers/replay/replay_plan.h"

#include "shared/base/heap.h"
#include "shared/graph/schedulers.h"
#include "shared/tools/naming.h"
#include "shared/tools/tool.h"

#include <stdlib.h>
#include <string.h>

/* Children that their parent waits for together, between two of its tasks. */
struct batch {
    size_t first, end; /* in `children` */
    uint32_t after;    /* the task that starts them; the next one follows them */
};

struct planner {
    struct plan *plan;
    ARRAY(struct child) children; /* by parent, then by start */
    ARRAY(struct batch) batches;
    int64_t *overlap_us; /* by step: how long before its end another could first use its output */
};

static void add_units(const struct build *build, const struct steps *steps, struct plan *plan)
{
    for (size_t i = 0; i < steps->count; i++) {
        const struct step *step = &steps->items[i];

        *ARRAY_PUSH(&plan->units) = (struct unit){
            step->start_us,    step->end_us,           step->cpu_us,
            step->cpu_wait_us, .program = step->first, .works = !step->wraps_scheduler};
    }
    plan->step_count = steps->count;
    plan->unit_of_program = mem_alloc(build->programs.count, sizeof(uint32_t));
    for (uint32_t i = 0; i < build->programs.count; i++) {
        const struct program *program = &build->programs.items[i];

        plan->unit_of_program[i] = steps->of_program[i];
        if (steps->of_program[i] != NO_STEP)
            continue;

        struct tool_call call = tool_of_program(program);
        plan->unit_of_program[i] = (uint32_t)plan->units.count;
        *ARRAY_PUSH(&plan->units) =
            (struct unit){program->start_us,
                          program->end_us,
                          program_cpu_us(program),
                          program->cpu_wait_us,
                          .program = i,
                          .takes_jobs = !program->forked && call.tool->jobs.short_option,
                          .makes_passes = tool_has(&call, TOOL_MAKES_PASSES),
                          .background = naming_is_background(program)};
    }
}

/* The waits of programs that run side by side do not add up. In a step that mostly sleeps, no more
 * is taken out than leaves room for its longest program that starts no other. */
static void limit_waits(const struct build *build, const struct steps *steps, struct plan *plan)
{
    bool *is_parent = mem_alloc(build->programs.count, sizeof *is_parent);

    for (size_t i = build->programs.count; i-- > 0;) {
        const struct program *program = &build->programs.items[i];

        if (program->parent != NO_PROGRAM)
            is_parent[program->parent] = true;
        if (is_parent[i] || steps->of_program[i] == NO_STEP)
            continue;

        const struct step *step = &steps->items[steps->of_program[i]];
        struct unit *unit = &plan->units.items[steps->of_program[i]];
        int64_t own_us = step_wall_us(step) - step->nested_us;
        int64_t needed_us = program->end_us - program->start_us - MAX_OF(program->cpu_wait_us, 0);
        if (!step_computes(step))
            unit->cpu_wait_us = MIN_OF(unit->cpu_wait_us, own_us - needed_us);
    }
    free(is_parent);
}

/* A child has a later program than its parent, so going backwards meets it first. A unit is made
 * to last as long as its children, as a program that calls exec does not. */
static void find_parents(const struct build *build, struct plan *plan)
{
    for (size_t i = build->programs.count; i-- > 0;) {
        const struct program *program = &build->programs.items[i];
        struct unit *unit = &plan->units.items[plan->unit_of_program[i]];

        if (unit->program != i)
            continue;
        unit->parent = NO_UNIT;
        if (program->parent == NO_PROGRAM)
            continue;
        /* The build does not wait for a server that outlives it. */
        if (build->complete && program->ending == ENDING_UNFINISHED) {
            unit->end_us = unit->start_us;
            unit->cpu_us = 0;
        }
        unit->parent = plan->unit_of_program[program->parent];
        struct unit *parent = &plan->units.items[unit->parent];
        parent->end_us = MAX_OF(parent->end_us, unit->end_us);
    }
}

static int compare_children(const void *left, const void *right)
{
    const struct child *a = left, *b = right;

    if (a->parent != b->parent)
        return COMPARE(a->parent, b->parent);
    return a->start_us != b->start_us ? COMPARE(a->start_us, b->start_us)
                                      : COMPARE(a->unit, b->unit);
}

static void add_task(struct plan *plan, uint32_t unit, int64_t start_us, int64_t end_us)
{
    end_us = MAX_OF(start_us, end_us);
    *ARRAY_PUSH(&plan->tasks) = (struct task){start_us, end_us, .unit = unit};
    plan->units.items[unit].task_count++;
    plan->units.items[unit].busy_us += end_us - start_us;
}

/* Takes the children of a batch, from `*next` on, and returns when the last of them ended. */
static int64_t take_batch(struct planner *planner, uint32_t parent, size_t *next)
{
    struct unit *units = planner->plan->units.items;
    const struct child *children = planner->children.items;
    struct batch batch = {*next, *next + 1, (uint32_t)planner->plan->tasks.count - 1};
    int64_t end_us = units[children[batch.first].unit].end_us;

    for (; batch.end < planner->children.count && children[batch.end].parent == parent;
         batch.end++) {
        struct unit *child = &units[children[batch.end].unit];

        if (!units[parent].takes_jobs && child->start_us >= end_us)
            break;
        child->background = !units[parent].takes_jobs;
        end_us = MAX_OF(end_us, child->end_us);
    }
    *ARRAY_PUSH(&planner->batches) = batch;
    *next = batch.end;
    return end_us;
}

static void cut_into_tasks(struct planner *planner)
{
    struct plan *plan = planner->plan;
    size_t next = 0;

    for (uint32_t i = 0; i < plan->units.count; i++) {
        struct unit *unit = &plan->units.items[i];
        int64_t from_us = unit->start_us;

        unit->first_task = (uint32_t)plan->tasks.count;
        while (next < planner->children.count && planner->children.items[next].parent == i) {
            add_task(plan, i, from_us, planner->children.items[next].start_us);
            int64_t batch_end_us = take_batch(planner, i, &next);
            from_us = MAX_OF(from_us, batch_end_us);
        }
        int64_t usable_us = unit->end_us - (i < plan->step_count ? planner->overlap_us[i] : 0);
        if (from_us < usable_us && usable_us < unit->end_us) {
            add_task(plan, i, from_us, usable_us);
            from_us = usable_us;
        }
        add_task(plan, i, from_us, unit->end_us);
    }
}

struct ranked {
    int64_t start_us, end_us;
    int64_t nesting; /* at one instant, inner units end first and outer ones start first */
    uint32_t task;
};

static int compare_ranked(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;

    if (a->start_us != b->start_us)
        return COMPARE(a->start_us, b->start_us);
    if ((a->end_us > a->start_us) != (b->end_us > b->start_us))
        return COMPARE(a->end_us, b->end_us);
    return a->nesting != b->nesting ? COMPARE(a->nesting, b->nesting) : COMPARE(a->task, b->task);
}

static struct ranked *sort_by_start(const struct plan *plan)
{
    struct ranked *order = mem_alloc(plan->tasks.count, sizeof *order);

    for (uint32_t i = 0; i < plan->tasks.count; i++) {
        const struct task *task = &plan->tasks.items[i];
        const struct unit *unit = &plan->units.items[task->unit];
        int64_t program = unit->program;

        order[i] = (struct ranked){task->start_us, task->end_us,
                                   i == unit->first_task ? program : -program - 1, i};
    }
    mem_sort(order, plan->tasks.count, sizeof *order, compare_ranked);
    return order;
}

static bool counts_as_job(const struct unit *unit)
{
    return unit->works && !unit->background;
}

/* Goes through the recording in order of time. A scheduler's time to dispatch a task counts from
 * the last start or end anywhere, as until then it may have been waiting for a job slot. */
static void rank_tasks(struct plan *plan)
{
    struct ranked *order = sort_by_start(plan);
    struct heap running = {0};
    int64_t last_event_us = 0;
    uint32_t in_slots = 0;

    for (uint32_t rank = 0; rank < plan->tasks.count; rank++) {
        struct task *task = &plan->tasks.items[order[rank].task];
        const struct unit *unit = &plan->units.items[task->unit];

        while (heap_has_up_to(&running, task->start_us)) {
            const struct task *ended = &plan->tasks.items[heap_pop(&running).value];

            last_event_us = MAX_OF(last_event_us, ended->end_us);
            in_slots -= counts_as_job(&plan->units.items[ended->unit]);
        }
        task->rank = rank;
        if (order[rank].task == unit->first_task && unit->parent != NO_UNIT &&
            plan->units.items[unit->parent].takes_jobs) {
            task->dispatch_us = MAX_OF(task->start_us - last_event_us, 0);
            plan->units.items[unit->parent].busy_us += task->dispatch_us;
        }
        last_event_us = task->start_us;
        heap_push(&running, task->end_us, order[rank].task);
        in_slots += counts_as_job(unit);
        plan->most_at_once = MAX_OF(plan->most_at_once, in_slots);
    }
    heap_free(&running);
    free(order);
}

uint32_t unit_last_task(const struct unit *unit)
{
    return unit->first_task + unit->task_count - 1;
}

void plan_add_link(struct plan *plan, struct link link)
{
    struct task *to = &plan->tasks.items[link.to];

    if (plan->tasks.items[link.from].rank >= to->rank)
        return;
    *ARRAY_PUSH(&plan->links) = link;
    if (link.is_guess)
        to->guessed_waits++;
    else
        to->waits_for++;
}

static void add_link(struct plan *plan, uint32_t from, uint32_t to)
{
    plan_add_link(plan, (struct link){from, to, .is_guess = false});
}

/* A script that runs children side by side has its own limit, which -j does not change. So each
 * waits for the one whose end it followed. */
static void link_batch(const struct planner *planner, const struct batch *batch)
{
    struct plan *plan = planner->plan;
    struct heap running = {0};
    uint32_t followed = batch->after;

    for (size_t i = batch->first; i < batch->end; i++) {
        const struct unit *child = &plan->units.items[planner->children.items[i].unit];
        uint32_t last = unit_last_task(child);

        while (heap_has_up_to(&running, child->start_us))
            followed = heap_pop(&running).value;
        add_link(plan, followed, child->first_task);
        add_link(plan, last, batch->after + 1);
        if (!plan->units.items[child->parent].takes_jobs)
            heap_push(&running, child->end_us, last);
    }
    heap_free(&running);
}

/* Its last task that began before that time, or else its first. */
static uint32_t task_before(const struct plan *plan, const struct unit *unit, int64_t time_us)
{
    uint32_t low = unit->first_task, high = low + unit->task_count;

    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;

        if (plan->tasks.items[middle].start_us < time_us)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* A scheduler cannot wait for a step inside another. Whichever started them both must have let the
 * whole of the one end before it started the other. */
static void link_enclosing(struct plan *plan, const struct unit *from, const struct unit *to)
{
    const struct unit *units = plan->units.items, *outer_from = from, *outer_to = to;

    for (int depth = 0; depth < MAX_NESTING && outer_to->parent != NO_UNIT &&
                        units[outer_to->parent].start_us >= from->end_us;
         depth++)
        outer_to = &units[outer_to->parent];
    for (int depth = 0; depth < MAX_NESTING && outer_from->parent != NO_UNIT &&
                        units[outer_from->parent].end_us <= outer_to->start_us;
         depth++)
        outer_from = &units[outer_from->parent];
    if (outer_from != from || outer_to != to)
        add_link(plan, unit_last_task(outer_from), outer_to->first_task);
}

static bool is_next_line(const struct graph *graph, const struct edge *edge,
                         const struct unit *from, const struct unit *step)
{
    const char *name = scheduler_target_name(graph, step->program),
               *earlier = scheduler_target_name(graph, from->program);

    if (from->parent != step->parent)
        return false;
    if (name)
        return earlier && strcmp(name, earlier) == 0;
    return !(edge->evidence & (EVIDENCE_FILE | EVIDENCE_DECLARED));
}

static void link_steps(const struct planner *planner, const struct graph *graph)
{
    struct plan *plan = planner->plan;

    for (size_t i = 0; i < plan->step_count; i++) {
        struct unit *step = &plan->units.items[i];

        for (uint32_t e = graph->first_edge[i]; e < graph->first_edge[i + 1]; e++) {
            const struct edge *edge = &graph->edges[e];
            const struct unit *from = &plan->units.items[edge->from];
            int64_t needed_us = edge->overlap_us > 0
                                    ? from->end_us - planner->overlap_us[edge->from]
                                    : step->start_us + 1;

            add_link(plan, task_before(plan, from, needed_us), step->first_task);
            link_enclosing(plan, from, step);
            step->next_line |= is_next_line(graph, edge, from, step);
        }
    }
}

static int compare_links(const void *left, const void *right)
{
    return COMPARE(((const struct link *)left)->from, ((const struct link *)right)->from);
}

static void link_tasks(const struct planner *planner, const struct graph *graph)
{
    struct plan *plan = planner->plan;

    for (uint32_t i = 1; i < plan->tasks.count; i++)
        if (plan->tasks.items[i - 1].unit == plan->tasks.items[i].unit)
            add_link(plan, i - 1, i);
    for (size_t i = 0; i < planner->batches.count; i++)
        link_batch(planner, &planner->batches.items[i]);
    link_steps(planner, graph);
    plan_add_guesses(graph, planner->children.items, planner->children.count, plan);

    mem_sort(plan->links.items, plan->links.count, sizeof(struct link), compare_links);
    plan->first_link = mem_alloc(plan->tasks.count + 1, sizeof(size_t));
    for (size_t i = 0; i < plan->links.count; i++)
        plan->first_link[plan->links.items[i].from + 1]++;
    for (size_t i = 0; i < plan->tasks.count; i++)
        plan->first_link[i + 1] += plan->first_link[i];
}

void plan_make(const struct graph *graph, struct plan *plan)
{
    const struct build *build = graph->build;
    const struct steps *steps = &graph->steps;
    struct planner planner = {plan, .overlap_us = mem_alloc(steps->count, sizeof(int64_t))};

    *plan = (struct plan){0};
    add_units(build, steps, plan);
    limit_waits(build, steps, plan);
    find_parents(build, plan);
    for (uint32_t i = 0; i < plan->units.count; i++) {
        const struct unit *unit = &plan->units.items[i];

        if (unit->parent != NO_UNIT)
            *ARRAY_PUSH(&planner.children) = (struct child){unit->parent, i, unit->start_us};
    }
    mem_sort(planner.children.items, planner.children.count, sizeof(struct child),
             compare_children);
    for (uint32_t e = 0; steps->count > 0 && e < graph->first_edge[steps->count]; e++) {
        const struct edge *edge = &graph->edges[e];

        planner.overlap_us[edge->from] = MAX_OF(planner.overlap_us[edge->from], edge->overlap_us);
    }
    cut_into_tasks(&planner);
    rank_tasks(plan);
    plan_add_slots(graph, plan);
    plan_add_turns(graph, plan);
    link_tasks(&planner, graph);
    free(planner.children.items);
    free(planner.batches.items);
    free(planner.overlap_us);
}

void plan_free(struct plan *plan)
{
    free(plan->units.items);
    free(plan->unit_of_program);
    free(plan->tasks.items);
    free(plan->links.items);
    free(plan->first_link);
    free(plan->slots.items);
    free(plan->segments.items);
}
