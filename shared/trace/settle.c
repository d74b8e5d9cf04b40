/* What is left to do once every event of a trace is read. */
#include "shared/graph/activity.h"
#include "shared/merge/merged_totals.h"
#include "shared/model/profile_edit.h"
#include "shared/model/sorting.h"
#include "shared/tools/caches.h"
#include "shared/tools/naming.h"
#include "shared/trace/declared_tables.h"
#include "shared/trace/parser.h"
#include "shared/trace/profile_tables.h"
#include "shared/trace/unknown_events.h"

#define DERIVED_INTERVAL_US (US_PER_S / 10)

static void link_parents(struct trace_parser *parser)
{
    struct build *build = parser->build;
    const struct slice_link *links = parser->links.items;
    uint32_t count = (uint32_t)parser->links.count;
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
    profile_tables_link(parser, &index_by_id);
    declared_tables_link(parser, &index_by_id);
    map_free(&index_by_id);
}

static void settle_programs(const struct trace_parser *parser)
{
    struct build *build = parser->build;

    for (size_t i = 0; i < build->programs.count; i++) {
        struct program *program = &build->programs.items[i];
        const struct program *parent =
            program->parent == NO_PROGRAM ? NULL : &build->programs.items[program->parent];

        if (!parent || parent->pid != program->pid)
            program->in_place = false;
        else if (!parser->says_in_place)
            program->in_place = parent->ending == ENDING_EXEC && !program->forked &&
                                (program->pid != 0 || program->start_us >= parent->end_us);
        build->end_us = MAX_OF(build->end_us, program->end_us);
        build->has_files |= !parser->says_files && program->access_count > 0;
    }
    if (parser->lacks_names)
        naming_name_programs(build);
    caches_mark(build);
}

/* Returns the time of the last point. */
static int64_t order_counters(struct build *build, int64_t latest_us)
{
    int64_t last_us = 0;

    for (size_t i = 0; i < build->counters.count; i++) {
        struct counter *counter = &build->counters.items[i];

        sorting_sort_counter(counter);
        for (size_t at = 0; at < counter->points.count; at++) {
            int64_t *time_us = &counter->points.items[at].time_us;

            *time_us = MIN_OF(*time_us, latest_us);
            last_us = MAX_OF(last_us, *time_us);
        }
    }
    return last_us;
}

static void settle_counters(struct build *build)
{
    int64_t last_us = order_counters(build, build->programs.count > 0 ? build->end_us : INT64_MAX);

    build->end_us = MAX_OF(build->end_us, last_us);
    if (!build_find_counter(build, COUNTER_BUILD_CORES) &&
        !build_find_counter(build, COUNTER_BUILD_JOBS))
        activity_add_counters(build, DERIVED_INTERVAL_US);
}

static void settle_invocations(struct build *build, bool cut_short)
{
    struct program *programs = build->programs.items;

    for (size_t i = 0; i < build->programs.count; i++) {
        if (programs[i].parent != NO_PROGRAM)
            programs[i].invocation = programs[programs[i].parent].invocation;

        struct invocation *invocation = &build->invocations.items[programs[i].invocation];
        invocation->start_us = MIN_OF(invocation->start_us, programs[i].start_us);
        invocation->own.end_us =
            MAX_OF(invocation->own.end_us, programs[i].end_us - invocation->start_us);
        invocation->program_count -=
            invocation->program_count > 0; /* those that are still to come */
    }
    for (size_t i = 0; i < build->invocations.count; i++) {
        struct invocation *invocation = &build->invocations.items[i];

        invocation->own.complete &=
            invocation->program_count == 0 && !(cut_short && build->programs.count == 0);
        order_counters(&invocation->own, invocation->own.end_us);
    }
    merged_totals_settle(build);
    unknown_events_settle(build);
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

static void disown_reads(struct build *build)
{
    build_warn(build,
               "the trace's tables of files are damaged or out of place, so its reads are unknown");
    build->has_reads = false;
    for (size_t i = 0; i < build->invocations.count; i++)
        build->invocations.items[i].own.has_reads = false;
}

void parser_settle(struct trace_parser *parser, bool cut_short)
{
    struct build *build = parser->build;

    if (parser->has_lost_file_tables)
        disown_reads(build);
    link_parents(parser);
    sorting_sort_programs(build);
    profile_order(&build->profile);
    settle_programs(parser);
    if (build->invocations.count > 0) {
        settle_invocations(build, cut_short);
        return;
    }
    settle_counters(build);
    if (!parser->has_summary && build->programs.count > 0)
        derive_ending(build);
    if (!parser->says_complete)
        build->complete =
            !cut_short && (build->programs.count == 0 || build->ending != ENDING_UNKNOWN);
}
