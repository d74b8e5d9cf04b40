#include "shared/trace/layout.h"

#include "shared/base/heap.h"
#include "shared/tools/naming.h"

#include <stdlib.h>

enum {
    FIRST_SCHEDULER_TID = 101,
    JOB_TID_BASE = 1000,
};

/* A host's lanes in a group. */
struct host_lanes {
    struct heap busy; /* by the time it is free again */
    struct heap idle; /* by number */
};

struct lane_group {
    ARRAY(uint32_t) innermost; /* for each lane, the deepest program that may still be open */
    ARRAY(struct host_lanes) hosts;
};

struct place {
    int64_t process_end_us; /* of the last program that follows it in place */
    uint32_t enclosing;
    bool schedules;
    bool on_scheduler_lane;
    bool in_background;
    bool follows;
    bool is_followed;
};

struct planner {
    const struct build *build;
    const struct program *programs;
    uint32_t count;
    struct place *places;
    uint32_t *lanes; /* numbered within each group */
    struct lane_group schedulers, jobs, background;
};

static uint32_t take_lowest_lane(struct lane_group *group, uint32_t host, int64_t start_us,
                                 int64_t end_us)
{
    uint32_t lane = (uint32_t)group->innermost.count;

    while (group->hosts.count <= host)
        *ARRAY_PUSH(&group->hosts) = (struct host_lanes){0};

    struct host_lanes *lanes = &group->hosts.items[host];
    while (heap_has_up_to(&lanes->busy, start_us)) {
        uint32_t freed = heap_pop(&lanes->busy).value;

        heap_push(&lanes->idle, freed, freed);
    }
    if (lanes->idle.nodes.count > 0)
        lane = heap_pop(&lanes->idle).value;
    else
        *ARRAY_PUSH(&group->innermost) = NO_PROGRAM;
    heap_push(&lanes->busy, end_us, lane);
    return lane;
}

static void lane_group_free(struct lane_group *group)
{
    for (size_t i = 0; i < group->hosts.count; i++) {
        heap_free(&group->hosts.items[i].busy);
        heap_free(&group->hosts.items[i].idle);
    }
    free(group->hosts.items);
    free(group->innermost.items);
}

/* Goes from children to parents. A shell that waits for a make would hold a job lane for as long,
 * and a -j8 build would seem to run more than 8 jobs, so it goes with the schedulers. */
static void classify(struct planner *planner)
{
    double *nested_us = mem_alloc(planner->count, sizeof *nested_us);

    for (uint32_t i = planner->count; i-- > 0;) {
        const struct program *program = &planner->programs[i];
        struct place *place = &planner->places[i];
        int64_t start_us = layout_start_us(program);
        int64_t end_us = layout_end_us(program);

        place->enclosing = NO_PROGRAM;
        place->process_end_us = MAX_OF(place->process_end_us, end_us);
        place->in_background = naming_is_background(program);
        place->schedules = build_starts_invocation(planner->build, i) ||
                           (naming_is_scheduler(program) && !place->in_background);
        place->on_scheduler_lane |=
            place->schedules || 2 * nested_us[i] > (double)(end_us - start_us);
        if (program->parent >= i)
            continue;

        struct place *parent = &planner->places[program->parent];
        place->follows =
            program->in_place && !parent->is_followed &&
            place->in_background == naming_is_background(&planner->programs[program->parent]) &&
            start_us >= layout_end_us(&planner->programs[program->parent]);
        if (place->follows) {
            parent->is_followed = true;
            parent->process_end_us = place->process_end_us;
            parent->on_scheduler_lane |= place->on_scheduler_lane;
        } else if (place->on_scheduler_lane) {
            nested_us[program->parent] += (double)(place->process_end_us - start_us);
        }
    }
    free(nested_us);
}

static struct lane_group *group_of(struct planner *planner, uint32_t index)
{
    if (planner->places[index].in_background)
        return &planner->background;
    return planner->places[index].on_scheduler_lane ? &planner->schedulers : &planner->jobs;
}

static uint32_t *innermost_on_lane_of(struct planner *planner, uint32_t index)
{
    return group_of(planner, index)->innermost.items + planner->lanes[index];
}

static bool fits_under_parent(struct planner *planner, uint32_t index)
{
    const struct program *program = &planner->programs[index];
    const struct place *places = planner->places;
    uint32_t parent = program->parent;

    if (parent >= index || places[parent].schedules ||
        places[index].in_background != places[parent].in_background ||
        (places[index].on_scheduler_lane && !places[parent].on_scheduler_lane) ||
        layout_start_us(program) < layout_start_us(&planner->programs[parent]) ||
        places[index].process_end_us > layout_end_us(&planner->programs[parent]))
        return false;

    uint32_t *innermost = innermost_on_lane_of(planner, parent);
    while (*innermost != NO_PROGRAM && *innermost != parent &&
           places[*innermost].process_end_us <= layout_start_us(program))
        *innermost = places[*innermost].enclosing;
    return *innermost == parent;
}

static void place_program(struct planner *planner, uint32_t index)
{
    const struct program *program = &planner->programs[index];
    struct place *place = &planner->places[index];
    int64_t start_us = layout_start_us(program);

    if (place->follows || fits_under_parent(planner, index)) {
        const struct place *parent = &planner->places[program->parent];

        place->on_scheduler_lane = parent->on_scheduler_lane;
        place->enclosing = place->follows ? parent->enclosing : program->parent;
        planner->lanes[index] = planner->lanes[program->parent];
    } else {
        planner->lanes[index] =
            take_lowest_lane(group_of(planner, index), build_host_of(planner->build, index),
                             start_us, place->process_end_us);
    }
    /* One that takes no time is never open, and its lane may already belong to another. */
    if (place->process_end_us > start_us)
        *innermost_on_lane_of(planner, index) = index;
}

static int compare_starts(const void *left, const void *right, void *context)
{
    const struct planner *planner = context;
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    int order =
        COMPARE(layout_start_us(&planner->programs[a]), layout_start_us(&planner->programs[b]));

    return order != 0 ? order : COMPARE(a, b);
}

static void place_in_start_order(struct planner *planner)
{
    uint32_t *order = mem_alloc(planner->count, sizeof *order);
    bool sorted = true;

    for (uint32_t i = 0; i < planner->count; i++) {
        order[i] = i;
        sorted &= i == 0 || planner->programs[i - 1].start_us <= planner->programs[i].start_us;
    }
    if (!sorted)
        qsort_r(order, planner->count, sizeof *order, compare_starts, planner);
    for (uint32_t i = 0; i < planner->count; i++)
        place_program(planner, order[i]);
    free(order);
}

static int64_t first_tid_after(int64_t first_tid, size_t lanes)
{
    int64_t base = JOB_TID_BASE;

    while (base < first_tid + (int64_t)lanes)
        base *= 10;
    return base + 1;
}

int64_t layout_tid(const struct layout *layout, uint32_t lane)
{
    uint32_t of_build = layout->scheduler_lanes + layout->job_lanes;

    if (lane >= of_build)
        return layout->first_background_tid + (lane - of_build);
    return lane < layout->scheduler_lanes
               ? FIRST_SCHEDULER_TID + (int64_t)lane
               : layout->first_job_tid + (lane - layout->scheduler_lanes);
}

void layout_init(struct layout *layout, const struct build *build)
{
    struct planner planner = {
        .build = build,
        .programs = build->programs.items,
        .count = (uint32_t)build->programs.count,
        .places = mem_alloc(build->programs.count, sizeof *planner.places),
        .lanes = mem_alloc(build->programs.count, sizeof *planner.lanes),
    };

    classify(&planner);
    place_in_start_order(&planner);
    *layout = (struct layout){
        .lanes = planner.lanes,
        .scheduler_lanes = (uint32_t)planner.schedulers.innermost.count,
        .job_lanes = (uint32_t)planner.jobs.innermost.count,
        .background_lanes = (uint32_t)planner.background.innermost.count,
    };
    for (uint32_t i = 0; i < planner.count; i++)
        if (planner.places[i].in_background)
            layout->lanes[i] += layout->scheduler_lanes + layout->job_lanes;
        else if (!planner.places[i].on_scheduler_lane)
            layout->lanes[i] += layout->scheduler_lanes;
    layout->first_job_tid = first_tid_after(FIRST_SCHEDULER_TID, layout->scheduler_lanes);
    layout->first_kernel_tid = first_tid_after(layout->first_job_tid, layout->job_lanes);
    /* A trace that was read back has its kernel lanes as unknown events, which are not counted. */
    layout->first_background_tid =
        build->lanes.names.count > 0 ? layout->first_kernel_tid + (int64_t)build->lanes.names.count
                                     : first_tid_after(layout->first_kernel_tid, 0);
    lane_group_free(&planner.schedulers);
    lane_group_free(&planner.jobs);
    lane_group_free(&planner.background);
    free(planner.places);
}

void layout_free(struct layout *layout)
{
    free(layout->lanes);
    *layout = (struct layout){0};
}
