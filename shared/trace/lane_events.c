#include "shared/trace/lane_events.h"

#include "shared/base/words.h"
#include "shared/graph/graph.h"
#include "shared/merge/invocations.h"
#include "shared/trace/timing_events.h"

#include <stdio.h>
#include <stdlib.h>

#define PATH_CATEGORY "critical_path"
#define PATH_LANE "critical path"

enum {
    /* A script's path can be all of its steps. Past this many, only those are drawn that make up at
     * least their share, so that the lane does not double the trace. */
    MAX_PATH_SLICES = 4096,
    PATH_FLOW_ID = 1, /* one id chains all the slices with arrows */
    SLICES_PER_REPORT = 16384,
};

/* `kind` is "process" for a group, or "thread" for a lane. */
static void write_label(struct json_writer *json, const char *kind, int pid, int64_t tid,
                        const char *name, int64_t order)
{
    char event[32];

    snprintf(event, sizeof event, "%s_name", kind);
    event_begin(json, event, NULL, "M");
    event_write_place(json, pid, tid);
    json_begin_object(json, "args");
    json_write_text(json, "name", name);
    event_end_with_args(json);

    snprintf(event, sizeof event, "%s_sort_index", kind);
    event_begin(json, event, NULL, "M");
    event_write_place(json, pid, tid);
    json_begin_object(json, "args");
    json_write_integer(json, "sort_index", order);
    event_end_with_args(json);
}

static void write_group_label(struct json_writer *json, int pid, const char *name, int64_t order)
{
    write_label(json, "process", pid, pid, name, order);
}

/* Older viewers ignore sort indexes and go by tid, so the two agree. */
static void write_lane_label(struct json_writer *json, uint32_t host, int64_t tid, const char *name)
{
    write_label(json, "thread", trace_build_pid(host), tid, name, tid);
}

/* The machine's many counters are a group apart, or they would push the lanes out of sight. */
static void write_group_labels(struct json_writer *json, const struct build *build)
{
    uint32_t host = 0;

    if (build->invocations.count == 0 && build->programs.count > 0)
        write_group_label(json, TRACE_BUILD_PID, "Build", 1);
    if (build->invocations.count == 0 && build->counters.count > 0)
        write_group_label(json, TRACE_SYSTEM_PID, "System", 2);
    for (size_t i = 0; i < build->invocations.count; i++) {
        const struct invocation *invocation = &build->invocations.items[i];

        if (invocation->host != host)
            continue;

        char *system = mem_printf("%s system", invocation_host_name(invocation));
        write_group_label(json, trace_build_pid(host), invocation_host_name(invocation), host + 1);
        write_group_label(json, trace_system_pid(host), system, build->host_count + host + 1);
        free(system);
        host++;
    }
}

void lane_events_write_labels(struct json_writer *json, const struct build *build,
                              const struct layout *layout)
{
    uint32_t of_build = layout->scheduler_lanes + layout->job_lanes;
    uint32_t *hosts = mem_alloc(of_build + layout->background_lanes, sizeof *hosts);

    write_group_labels(json, build);
    for (uint32_t i = 0; i < build->programs.count; i++)
        hosts[layout->lanes[i]] = build_host_of(build, i);
    for (uint32_t lane = 0; lane < of_build + layout->background_lanes; lane++) {
        const char *name = lane < layout->scheduler_lanes ? "scheduler" : "job";

        write_lane_label(json, hosts[lane], layout_tid(layout, lane),
                         lane < of_build ? name : "background");
    }
    free(hosts);
    /* They share the build's group, as older viewers would put a group with more slices above it.
     */
    for (size_t i = 0; i < build->lanes.names.count; i++)
        write_lane_label(json, 0, layout->first_kernel_tid + (int64_t)i,
                         build->lanes.names.items[i]);
}

/* The next step of the path to draw, from `place` on; the path's count if there is none. */
static size_t next_drawn(const struct critical_path *path, size_t place)
{
    while (place < path->count && path->count > MAX_PATH_SLICES &&
           path->items[place].length_us <= path->length_us / MAX_PATH_SLICES)
        place++;
    return place;
}

static void write_path_slice(struct json_writer *json, const struct graph *graph, size_t place,
                             bool is_first)
{
    const struct critical_path *path = &graph->path;
    const struct step *step = &graph->steps.items[path->items[place].step];
    uint32_t host = build_host_of(graph->build, step->first);
    size_t next = next_drawn(path, place + 1);
    bool is_last = next == path->count;
    /* A pipelined step is drawn only up to where the next one starts. */
    int64_t end_us =
        is_last ? step->end_us
                : MIN_OF(step->end_us, graph->steps.items[path->items[next].step].start_us);

    if (is_first)
        write_lane_label(json, host, LAYOUT_PATH_TID, PATH_LANE);
    event_begin(json, step->name, PATH_CATEGORY, "X");
    event_write_place(json, trace_build_pid(host), LAYOUT_PATH_TID);
    json_write_integer(json, "ts", step->start_us);
    json_write_integer(json, "dur", MAX_OF(end_us - step->start_us, 0));
    /* Perfetto refuses an id on a slice that no arrow touches. */
    if (!is_first || !is_last)
        json_write_integer(json, "bind_id", PATH_FLOW_ID);
    if (!is_first)
        json_write_bool(json, "flow_in", true);
    if (!is_last)
        json_write_bool(json, "flow_out", true);
    json_begin_object(json, "args");
    json_write_integer(json, "step", (int64_t)step->first + 1);
    json_write_integer(json, "gain_us", path->items[place].gain_us);
    event_end_with_args(json);
}

void lane_events_write_critical_path(struct json_writer *json, const struct build *build)
{
    struct graph graph;

    graph_make(build, &graph);
    for (size_t first = next_drawn(&graph.path, 0), place = first; place < graph.path.count;
         place = next_drawn(&graph.path, place + 1))
        write_path_slice(json, &graph, place, place == first);
    graph_free(&graph);
}

void lane_events_write_kernel(struct json_writer *json, const struct build *build,
                              const struct layout *layout, const struct progress *progress)
{
    const struct lanes *lanes = &build->lanes;

    for (size_t i = 0; i < lanes->slices.count && !file_writer_failed(json->out); i++) {
        const struct lane_slice *slice = &lanes->slices.items[i];

        if (i % SLICES_PER_REPORT == 0)
            progress_report(progress, "writing", i, lanes->slices.count);
        event_begin(json, slice->name, slice->category, "X");
        event_write_place(json, TRACE_BUILD_PID, layout->first_kernel_tid + slice->lane);
        event_write_time(json, "ts", slice->start_ns);
        event_write_time(json, "dur", slice->end_ns - slice->start_ns);
        if (slice->tid != 0) {
            json_begin_object(json, "args");
            json_write_integer(json, "tid", slice->tid);
            json_end(json);
        }
        json_end(json);
    }
}

bool lane_event_is_derived(const struct build *build, const struct node *event)
{
    const char *name = node_text(node_get(event, "name"), "");
    const char *label = node_text(node_get(node_get(event, "args"), "name"), "");
    int64_t pid = node_whole(node_get(event, "pid"), -1);
    uint32_t last_host = (uint32_t)MAX_OF(build->invocations.count, 1) - 1;

    if (pid < TRACE_SYSTEM_PID || pid > trace_build_pid(last_host))
        return false;
    if (words_listed(node_text(node_get(event, "cat"), ""), PATH_CATEGORY " " TRACE_SPAN_CATEGORY))
        return strcmp(node_text(node_get(event, "ph"), ""), "X") == 0;
    if (node_get(event, TRACE_INVOCATION_KEY))
        return false;
    if (strcmp(name, "thread_name") == 0)
        return words_listed(label, "scheduler job background") || strcmp(label, PATH_LANE) == 0;
    return words_listed(name, "process_name process_sort_index thread_sort_index");
}
