/* A list scheduler whose tasks share the cores evenly. All that use the CPU are slowed by the same
 * factor, so one clock of their progress serves them all, and an event costs a heap operation. */
#include "cli/answers/replay/replay_single.h"

#include "cli/answers/replay/replay_plan.h"
#include "shared/base/heap.h"
#include "shared/graph/schedulers.h"
#include "shared/tools/naming.h"

#include <math.h>
#include <stdlib.h>

/* In nanoseconds, this still fits a heap's key. */
#define LONGEST_US 9e15

/* What a recorded microsecond of a unit's life comes to with cores to spare. */
struct pace {
    double computing, sleeping; /* microseconds */
    double demand;              /* cores, while computing */
};

/* A task goes through its dispatch and then its segments. In each it computes and then sleeps. */
struct progress {
    size_t parts_begun;
    double demand;   /* while it computes */
    double sleep_us; /* still to come in this part */
    uint32_t waits_for;
    bool in_slot;
};

/* Job slots, or the places in a pool. */
struct queue {
    struct heap waiting; /* tasks, by priority */
    uint32_t taken, limit;
};

struct run {
    const struct replay_single *replay;
    const struct replay_options *options;
    struct progress *progress; /* by task */
    struct held *held;         /* by unit */
    int64_t *reached;          /* by unit: the priority of the last child that it started */
    struct queue *slots;       /* as the plan's */
    struct queue *pools;       /* as the build's */
    size_t pool_count;
    /* Those that may have both room and a task that waits. */
    ARRAY(uint32_t) changed_slots;
    ARRAY(uint32_t) changed_pools;
    struct heap computing; /* by `work_us` at which they are done */
    struct heap sleeping;  /* by `now_us` at which they wake */
    double now_us;
    double work_us; /* as `now_us`, but slower while the demand exceeds the cores */
    double demand;
    int64_t memory_bytes, peak_bytes;
    uint32_t code_users[MAX_CODES];
};

static struct pace pace_of(const struct unit *unit, double recorded_cores)
{
    if (unit->busy_us <= 0)
        return (struct pace){0};

    double busy = (double)unit->busy_us, cpu = (double)MAX_OF(unit->cpu_us, 0);
    double length = busy - (double)MAX_OF(unit->cpu_wait_us, 0);
    /* The waits of threads overlap, so their sum can be too much to take out. A scheduler also
     * waits for a core outside its tasks. */
    double shortest = MIN_OF(busy, cpu / (cpu > busy ? recorded_cores : 1));
    length = MAX_OF(length, shortest);
    double computing = MIN_OF(cpu, length);
    return (struct pace){computing / busy, (length - computing) / busy,
                         computing > 0 ? cpu / computing : 0};
}

struct replay_single *replay_single_prepare(const struct graph *graph)
{
    const struct build *build = graph->build;
    struct replay_single *replay = mem_alloc(1, sizeof *replay);
    struct plan *plan = &replay->plan;

    plan_make(graph, plan);
    plan_add_memory(build, plan);
    replay->graph = graph;
    replay->recorded.jobs = plan->recorded_jobs;
    replay->recorded.ignores_jobs = plan->main_scheduler == NO_PROGRAM;

    double cores = plan->main_scheduler == NO_PROGRAM
                       ? build->host.cores
                       : scheduler_cores(graph, plan->main_scheduler);
    replay->recorded.cores = cores > 0 ? cores : replay->recorded.jobs;
    replay->paces = mem_alloc(plan->units.count, sizeof *replay->paces);
    for (size_t i = 0; i < plan->units.count; i++)
        replay->paces[i] = pace_of(&plan->units.items[i], replay->recorded.cores);
    return replay;
}

struct replay_options replay_single_as_recorded(const struct replay_single *replay)
{
    return replay->recorded;
}

static void schedule(struct heap *heap, double due_us, uint32_t id)
{
    heap_push(heap, llround(MIN_OF(due_us, LONGEST_US) * NS_PER_US), id);
}

static double next_due_us(const struct heap *heap)
{
    return heap->nodes.count > 0 ? (double)heap->nodes.items[0].key / NS_PER_US : (double)INFINITY;
}

/* Make goes through its targets in the order that a -j1 recording shows. One that it has passed
 * waits for its next pass. A recording with more jobs has that delay in its order already. */
static int64_t priority_of(const struct run *run, const struct task *task, uint32_t parent)
{
    const struct plan *plan = &run->replay->plan;
    int64_t pass = (int64_t)plan->tasks.count;

    if (parent == NO_UNIT || !plan->units.items[parent].makes_passes ||
        run->replay->recorded.jobs > 1)
        return task->turn;

    int64_t priority = run->reached[parent] / pass * pass + task->rank;
    return priority < run->reached[parent] ? priority + pass : priority;
}

static void wait_for_slot(struct run *run, struct heap_item task)
{
    const struct plan *plan = &run->replay->plan;
    uint32_t slots = plan->units.items[plan->tasks.items[task.value].unit].slots;

    heap_push(&run->slots[slots].waiting, task.key, task.value);
    *ARRAY_PUSH(&run->changed_slots) = slots;
}

static bool has_work_and_room(const struct queue *queue)
{
    return queue->waiting.nodes.count > 0 && queue->taken < queue->limit;
}

/* As in ninja, a step takes its place in a pool before it waits for a slot. */
static void fill_pool(struct run *run, struct queue *pool)
{
    for (; has_work_and_room(pool); pool->taken++)
        wait_for_slot(run, heap_pop(&pool->waiting));
}

static bool keeps_slot(const struct unit *unit)
{
    return unit->slots != unit->child_slots;
}

static void make_ready(struct run *run, uint32_t id)
{
    const struct plan *plan = &run->replay->plan;
    const struct task *task = &plan->tasks.items[id];
    const struct unit *unit = &plan->units.items[task->unit];
    int64_t priority = priority_of(run, task, unit->parent), lead = (int64_t)plan->tasks.count;

    if (unit->background || (id != unit->first_task && keeps_slot(unit))) {
        schedule(&run->sleeping, run->now_us, id);
        return;
    }
    /* What has begun goes on in the slot that it, or its child, has just left. */
    if (id != unit->first_task || unit->next_line ||
        (unit->parent != NO_UNIT && !plan->units.items[unit->parent].takes_jobs))
        priority = task->rank - 2 * lead;
    else if (run->options->urgent && task->unit < plan->step_count &&
             run->options->urgent[task->unit])
        priority = task->rank - lead;
    if (id == unit->first_task && unit->pool != NO_JOB_POOL) {
        heap_push(&run->pools[unit->pool].waiting, priority, id);
        *ARRAY_PUSH(&run->changed_pools) = unit->pool;
    } else {
        wait_for_slot(run, (struct heap_item){priority, id});
    }
}

static void hold_memory(struct run *run, uint32_t unit, struct held held)
{
    const int64_t *code_bytes = run->replay->plan.code_bytes;

    run->memory_bytes += held.data_bytes - run->held[unit].data_bytes;
    for (uint64_t changed = held.code ^ run->held[unit].code; changed; changed &= changed - 1) {
        int code = __builtin_ctzll(changed);

        if (held.code >> code & 1)
            run->memory_bytes += run->code_users[code]++ == 0 ? code_bytes[code] : 0;
        else
            run->memory_bytes -= --run->code_users[code] == 0 ? code_bytes[code] : 0;
    }
    run->held[unit] = held;
}

static void leave_slot(struct run *run, const struct unit *unit, uint32_t id)
{
    if (!run->progress[id].in_slot)
        return;
    if (keeps_slot(unit) && id != unit_last_task(unit)) {
        run->progress[id + 1].in_slot = true;
        return;
    }
    run->slots[unit->slots].taken--;
    *ARRAY_PUSH(&run->changed_slots) = unit->slots;
}

static void finish(struct run *run, uint32_t id)
{
    const struct plan *plan = &run->replay->plan;
    const struct unit *unit = &plan->units.items[plan->tasks.items[id].unit];

    leave_slot(run, unit, id);
    if (id == unit_last_task(unit))
        hold_memory(run, plan->tasks.items[id].unit, (struct held){0});
    if (id == unit_last_task(unit) && unit->pool != NO_JOB_POOL && !unit->background) {
        run->pools[unit->pool].taken--;
        *ARRAY_PUSH(&run->changed_pools) = unit->pool;
    }
    for (size_t i = plan->first_link[id]; i < plan->first_link[id + 1]; i++) {
        const struct link *link = &plan->links.items[i];

        if ((!link->is_guess || run->options->is_cautious) &&
            --run->progress[link->to].waits_for == 0)
            make_ready(run, link->to);
    }
}

/* The share of a unit's work that the options leave. */
static double share_left(const struct run *run, uint32_t unit)
{
    const struct plan *plan = &run->replay->plan;
    const int64_t *saved_us = run->options->saved_us;

    if (!saved_us || unit >= plan->step_count || saved_us[unit] <= 0)
        return 1;

    const struct pace *pace = &run->replay->paces[unit];
    double work_us = (double)plan->units.items[unit].busy_us * (pace->computing + pace->sleeping);
    return (double)saved_us[unit] < work_us ? 1 - (double)saved_us[unit] / work_us : 0;
}

static void begin_part(struct run *run, uint32_t id, uint32_t unit, int64_t recorded_us)
{
    static const struct pace as_recorded = {.sleeping = 1};
    const struct pace *pace = run->options->keeps_times ? &as_recorded : &run->replay->paces[unit];
    double length_us = (double)recorded_us * share_left(run, unit);

    run->progress[id].sleep_us = length_us * pace->sleeping;
    run->progress[id].demand = pace->demand;
    run->demand += pace->demand;
    schedule(&run->computing, run->work_us + length_us * pace->computing, id);
}

/* Moves a task on to its next part, or ends it. */
static void advance(struct run *run, uint32_t id)
{
    const struct plan *plan = &run->replay->plan;
    const struct task *task = &plan->tasks.items[id];
    size_t part = run->progress[id].parts_begun++;

    if (part == 0 && task->dispatch_us > 0) {
        /* A step that has no work left is not even started. */
        begin_part(run, id, plan->units.items[task->unit].parent,
                   share_left(run, task->unit) > 0 ? task->dispatch_us : 0);
        return;
    }
    part -= task->dispatch_us > 0;
    if (part == task->segment_count) {
        finish(run, id);
        return;
    }
    const struct segment *segment = &plan->segments.items[task->first_segment + part];
    hold_memory(run, task->unit, segment->held);
    begin_part(run, id, task->unit, segment->length_us);
}

static void start_next(struct run *run, struct queue *slots)
{
    const struct plan *plan = &run->replay->plan;
    struct heap_item next = heap_pop(&slots->waiting);
    uint32_t id = next.value, parent = plan->units.items[plan->tasks.items[id].unit].parent;

    if (parent != NO_UNIT)
        run->reached[parent] = MAX_OF(run->reached[parent], next.key);
    slots->taken++;
    run->progress[id].in_slot = true;
    advance(run, id);
}

static void fill_slots(struct run *run)
{
    while (run->changed_pools.count > 0)
        fill_pool(run, &run->pools[run->changed_pools.items[--run->changed_pools.count]]);
    while (run->changed_slots.count > 0) {
        struct queue *slots = &run->slots[run->changed_slots.items[--run->changed_slots.count]];

        while (has_work_and_room(slots))
            start_next(run, slots);
    }
}

static bool is_running(const struct run *run)
{
    return run->computing.nodes.count > 0 || run->sleeping.nodes.count > 0;
}

/* A scheduler may hold the last slot while its steps wait for one outside it that needs that slot.
 * In the recording the two ran side by side, so here they do too. */
static void break_deadlock(struct run *run)
{
    for (size_t i = 0; i < run->pool_count; i++) {
        if (run->pools[i].waiting.nodes.count > 0) {
            run->pools[i].taken++;
            wait_for_slot(run, heap_pop(&run->pools[i].waiting));
            break;
        }
    }
    for (size_t i = 0; !is_running(run) && i < run->replay->plan.slots.count; i++)
        if (run->slots[i].waiting.nodes.count > 0)
            start_next(run, &run->slots[i]);
}

/* Lets time pass until a task is done computing or wakes, and deals with that. */
static void take_next_event(struct run *run)
{
    double cores = run->options->cores;
    double speed = cores > 0 && run->demand > cores ? cores / run->demand : 1;
    double until_done_us = (next_due_us(&run->computing) - run->work_us) / speed;
    double until_awake_us = next_due_us(&run->sleeping) - run->now_us;
    bool wakes = run->computing.nodes.count == 0 || until_awake_us < until_done_us;
    double passed_us = wakes ? until_awake_us : until_done_us;

    if (passed_us > 0) {
        run->now_us += passed_us;
        run->work_us += passed_us * speed;
    }
    /* Of changes at one instant, only the outcome counts. */
    if (passed_us >= 0.5)
        run->peak_bytes = MAX_OF(run->peak_bytes, run->memory_bytes);
    if (wakes) {
        advance(run, heap_pop(&run->sleeping).value);
        return;
    }
    uint32_t id = heap_pop(&run->computing).value;
    run->demand = run->computing.nodes.count > 0 ? run->demand - run->progress[id].demand : 0;
    if (run->progress[id].sleep_us > 0)
        schedule(&run->sleeping, run->now_us + run->progress[id].sleep_us, id);
    else
        advance(run, id);
}

/* A trace may have several roots, which keep their times. */
static void start_roots(struct run *run)
{
    const struct plan *plan = &run->replay->plan;

    for (uint32_t id = 0; id < plan->tasks.count; id++) {
        const struct task *task = &plan->tasks.items[id];

        run->progress[id].waits_for =
            task->waits_for + (run->options->is_cautious ? task->guessed_waits : 0);
        if (run->progress[id].waits_for == 0)
            schedule(&run->sleeping, (double)task->start_us, id);
    }
}

static void open_queues(struct run *run)
{
    const struct plan *plan = &run->replay->plan;
    const struct declared *declared = &run->replay->graph->build->declared;

    run->slots = mem_alloc(plan->slots.count, sizeof *run->slots);
    for (size_t i = 0; i < plan->slots.count; i++)
        run->slots[i].limit = plan->slots.items[i].follow_jobs ? MAX_OF(run->options->jobs, 1)
                                                               : plan->slots.items[i].count;
    run->pool_count = declared->pools.count;
    run->pools = mem_alloc(run->pool_count, sizeof *run->pools);
    for (size_t i = 0; i < run->pool_count; i++)
        run->pools[i].limit = declared->pools.items[i].depth;
}

static void close_queues(struct run *run)
{
    for (size_t i = 0; i < run->replay->plan.slots.count; i++)
        heap_free(&run->slots[i].waiting);
    for (size_t i = 0; i < run->pool_count; i++)
        heap_free(&run->pools[i].waiting);
    free(run->slots);
    free(run->pools);
    free(run->changed_slots.items);
    free(run->changed_pools.items);
}

struct prediction replay_single_run(const struct replay_single *replay,
                                    const struct replay_options *options)
{
    const struct plan *plan = &replay->plan;
    struct run run = {
        .replay = replay,
        .options = options,
        .progress = mem_alloc(plan->tasks.count, sizeof *run.progress),
        .reached = mem_alloc(plan->units.count, sizeof *run.reached),
        .held = mem_alloc(plan->units.count, sizeof *run.held),
    };

    open_queues(&run);
    start_roots(&run);
    while (is_running(&run)) {
        take_next_event(&run);
        fill_slots(&run);
        if (!is_running(&run))
            break_deadlock(&run);
    }
    close_queues(&run);
    heap_free(&run.computing);
    heap_free(&run.sleeping);
    free(run.progress);
    free(run.held);
    free(run.reached);
    return (struct prediction){options->jobs, llround(MIN_OF(run.now_us, LONGEST_US)),
                               plan->has_memory ? run.peak_bytes : UNMEASURED, options->cores};
}

void replay_single_free(struct replay_single *replay)
{
    if (!replay)
        return;
    plan_free(&replay->plan);
    free(replay->paces);
    free(replay);
}
