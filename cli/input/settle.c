/* What is left to do once every event of a trace is read. */
#include "cli/input/reading.h"
#include "shared/model/load.h"
#include "shared/model/naming.h"
#include "shared/model/order.h"
#include "shared/model/profile_edit.h"

#define DERIVED_INTERVAL_US (US_PER_S / 10)

static void link_parents(struct reading *reading)
{
    struct build *build = reading->build;
    const struct slice_link *links = reading->links.items;
    uint32_t count = (uint32_t)reading->links.count;
    struct map index_by_id = {0};
    size_t orphans = 0;

    for (uint32_t i = count; i-- > 0;)
        map_put(&index_by_id, (uint64_t)links[i].id, i);
    if (index_by_id.count < count)
        build_warn(build, "some programs share an id, so children may be under the wrong parent");
    for (uint32_t i = 0; i < count; i++) {
        uint32_t parent = map_get(&index_by_id, (uint64_t)links[i].parent);

        orphans += parent == MAP_ABSENT && links[i].parent != NO_SLICE;
        build->programs.items[i].parent = parent == MAP_ABSENT ? NO_PROGRAM : parent;
    }
    if (orphans > 0)
        build_warn(build, "the parent of %zu of the programs is not in the trace", orphans);
    reading_link_profile(reading, &index_by_id);
    map_free(&index_by_id);
}

static void settle_programs(const struct reading *reading)
{
    struct build *build = reading->build;

    for (size_t i = 0; i < build->programs.count; i++) {
        struct program *program = &build->programs.items[i];
        const struct program *parent =
            program->parent == NO_PROGRAM ? NULL : &build->programs.items[program->parent];

        if (!parent || parent->pid != program->pid)
            program->in_place = false;
        else if (!reading->says_in_place)
            program->in_place = parent->ending == ENDING_EXEC && !program->forked &&
                                (program->pid != 0 || program->start_us >= parent->end_us);
        build->end_us = MAX_OF(build->end_us, program->end_us);
        build->has_files |= !reading->says_files && program->files;
    }
    if (reading->lacks_names)
        naming_name_programs(build);
}

static void settle_counters(struct build *build)
{
    for (size_t i = 0; i < build->counters.count; i++) {
        struct counter *counter = &build->counters.items[i];

        order_counter(counter);
        for (size_t at = 0; at < counter->points.count; at++) {
            int64_t *time_us = &counter->points.items[at].time_us;

            if (build->programs.count == 0)
                build->end_us = MAX_OF(build->end_us, *time_us);
            *time_us = MIN_OF(*time_us, build->end_us);
        }
    }
    if (!build_find_counter(build, COUNTER_BUILD_CORES) &&
        !build_find_counter(build, COUNTER_BUILD_JOBS))
        load_add_counters(build, DERIVED_INTERVAL_US);
}

/* The build ended as the last program in the root's process did. */
static void derive_ending(struct build *build)
{
    const struct program *programs = build->programs.items;
    size_t last = 0;

    for (size_t i = 1; i < build->programs.count; i++)
        if (programs[i].in_place && programs[i].parent == last)
            last = i;
    if (programs[last].ending == ENDING_EXIT || programs[last].ending == ENDING_SIGNAL) {
        build->ending = programs[last].ending;
        build->status = programs[last].status;
    }
}

void reading_settle(struct reading *reading, bool cut_short)
{
    struct build *build = reading->build;

    link_parents(reading);
    order_programs(build);
    profile_order(&build->profile);
    settle_programs(reading);
    settle_counters(build);
    if (!reading->has_summary && build->programs.count > 0)
        derive_ending(build);
    if (!reading->says_complete)
        build->complete =
            !cut_short && (build->programs.count == 0 || build->ending != ENDING_UNKNOWN);
}
