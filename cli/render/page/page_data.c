#include "cli/render/page/page_data.h"

#include "cli/answers/report/report.h"
#include "cli/support/width.h"
#include "shared/base/text.h"
#include "shared/model/counter_names.h"
#include "shared/model/paths.h"
#include "shared/tools/naming.h"
#include "shared/trace/layout.h"

#include <stdlib.h>

enum {
    COLOURED_PROGRAMS = 6,    /* as in page.css */
    SHOWN_TIMING_PERCENT = 5, /* of its compile, for a header or a template */
};

/* The machine's counters stand in where the trace has no programs. */
static const struct chart {
    const char *counter, *label, *unit;
    bool is_machine;
} charts[] = {
    {COUNTER_BUILD_CORES, "CPU", "cores", false},
    {COUNTER_CPU_USER, "CPU, user", "percent", true},
    {COUNTER_CPU_SYSTEM, "CPU, system", "percent", true},
    {COUNTER_BUILD_MEMORY, "Memory", "bytes", false},
    {COUNTER_CGROUP_MEMORY_USED, "Cgroup memory", "bytes", true},
    {COUNTER_MEMORY_FREE, "Free memory", "bytes", true},
};

struct shown_timing {
    const struct timing *timing;
    uint32_t program;
};

struct timeline {
    struct report *report;
    const struct build *build;
    struct layout layout;
    ARRAY(struct shown_timing) timings;
};

static void fill_build(struct row *row, void *context, size_t index)
{
    const struct timeline *timeline = context;
    const struct build *build = timeline->build;
    const struct program_totals *programs = &timeline->report->programs;

    (void)index;
    page_add_number(row, "wall", build->end_us);
    page_add_number(row, "startMs", build->start_time_ns / NS_PER_MS);
    page_add_number(row, "ending", build->ending);
    page_add_number(row, "status", build->status);
    page_add_number(row, "peakBytes",
                    build->host_count > 1 ? UNMEASURED
                                          : timeline->report->totals.peak_memory_bytes);
    page_add_number(row, "peakTime", timeline->report->totals.peak_memory_at_us);
    page_add_number(row, "hosts", build->host_count);
    page_add_number(row, "schedulerLanes", timeline->layout.scheduler_lanes);
    page_add_text(row, "host", build->host.name);
    row_add(row, "cores", NULL, value_real(build->host.cores));
    row_begin_list(row, "coloredPrograms");
    for (size_t i = 0; i < MIN_OF(programs->count, COLOURED_PROGRAMS); i++)
        row_add_item(row, value_text(programs->items[i].name));
    row_end(row);
}

static void fill_measure(struct row *row, void *context, size_t index)
{
    const struct measure *measure = &program_measures[index];

    (void)context;
    page_add_text(row, "key", measure->key);
    page_add_text(row, "label", measure->label);
    page_add_text(row, "type", measure->unit == MEASURE_IN_BYTES ? "bytes" : "duration");
    page_add_number(row, "isPeak", measure->is_peak);
}

static void add_command(struct row *row, const struct program *program)
{
    const char *arg = program->argv;

    row_begin_list(row, "words");
    for (uint32_t i = 0; i < program->argc; i++, arg = program_next_arg(arg)) {
        text_add_pastable_word(row_scratch(row), arg);
        row_add_item(row, value_text(buffer_text(&row->scratch)));
    }
    row_end(row);
}

static void add_paths(struct row *row, const char *key, const struct build *build,
                      const struct program *program, enum access_kind kind)
{
    struct paths paths = {0};

    paths_add(&paths, build, program, kind);
    paths_drop_repeats(&paths);
    row_add_texts(row, key, paths.items, paths.count);
    free(paths.items);
}

static void fill_program(struct row *row, void *context, size_t index)
{
    const struct timeline *timeline = context;
    const struct program *program = &timeline->build->programs.items[index];

    naming_add_tool(row_scratch(row), program);
    page_add_text(row, "programName", buffer_text(&row->scratch));
    page_add_text(row, "name", program->name);
    page_add_text(row, "cwd", program->cwd);
    add_command(row, program);
    page_add_number(row, "parent", page_index(program->parent));
    page_add_number(row, "pid", program->pid);
    page_add_number(row, "start", layout_start_us(program));
    page_add_number(row, "wall", layout_end_us(program) - layout_start_us(program));
    page_add_number(row, "cpu", program->user_us < 0 ? UNMEASURED : program_cpu_us(program));
    FOR_EACH_MEASURE (measure)
        page_add_number(row, measure->key, measure_get(measure, program));
    page_add_number(row, "ending", program->ending);
    page_add_number(row, "status", program->status);
    page_add_number(row, "polled", program->seen == SEEN_POLL);
    add_paths(row, "outputs", timeline->build, program, ACCESS_WRITE);
    add_paths(row, "inputs", timeline->build, program, ACCESS_READ);
    page_add_number(row, "step", page_index(timeline->report->graph.steps.of_program[index]));
    page_add_number(row, "lane", timeline->layout.lanes[index]);
    if (timeline->build->invocations.count > 1)
        page_add_number(row, "invocation", program->invocation);
}

/* Only what the answer's table of steps lacks: a large build has many. */
static void fill_step(struct row *row, void *context, size_t index)
{
    const struct graph *graph = &((const struct timeline *)context)->report->graph;
    const struct step *step = &graph->steps.items[index];

    page_add_number(row, "first", step->first);
    /* A step's programs may wait at once, so this is not the sum of their measure. */
    page_add_number(row, "cpu_wait_us", step->cpu_wait_us);
    page_add_number(row, "ending", step->ending);
    page_add_number(row, "status", step->status);
    row_begin_list(row, "after");
    for (uint32_t i = graph->first_edge[index]; i < graph->first_edge[index + 1]; i++)
        row_add_item(row, value_count(graph->edges[i].from));
    row_end(row);
}

static void fill_path_step(struct row *row, void *context, size_t index)
{
    const struct critical_path *path = &((const struct timeline *)context)->report->graph.path;

    page_add_number(row, "step", path->items[index].step);
    page_add_number(row, "gain", path->items[index].gain_us);
}

static void fill_chart(struct row *row, void *context, size_t index)
{
    const struct timeline *timeline = context;
    const struct counter *counter = build_find_counter(timeline->build, charts[index].counter);

    page_add_text(row, "label", charts[index].label);
    page_add_text(row, "unit", charts[index].unit);
    row_add(row, "peak", NULL, value_real(counter_peak(counter)->value));
    row_begin_list(row, "times");
    for (size_t i = 0; i < counter->points.count; i++)
        row_add_item(row, value_instant(counter->points.items[i].time_us));
    row_end(row);
    row_begin_list(row, "values");
    for (size_t i = 0; i < counter->points.count; i++)
        row_add_item(row, value_real(counter->points.items[i].value));
    row_end(row);
}

static void write_charts(struct page *page, struct timeline *timeline)
{
    size_t picked[ARRAY_LEN(charts)];
    struct table table = {.fill = fill_chart, .context = timeline, .picked = picked};

    for (size_t i = 0; i < ARRAY_LEN(charts); i++)
        if (counter_peak(build_find_counter(timeline->build, charts[i].counter)) &&
            (!charts[i].is_machine || timeline->build->programs.count == 0))
            picked[table.count++] = i;
    page_write_table(page, "charts", table, FOR_SCRIPTS);
}

static void fill_invocation(struct row *row, void *context, size_t index)
{
    const struct report *report = ((const struct timeline *)context)->report;

    page_add_text(row, "title", report->invocation_titles[index]);
    page_add_number(row, "root", page_index(report->build->invocations.items[index].root));
}

static bool is_shown(const struct program *program, const struct timing *timing)
{
    return timing->kind <= TIMING_SPAN ||
           (timing->kind != TIMING_FUNCTION && timing->kind != TIMING_FAMILY &&
            timing->length_us >=
                (program->end_us - program->start_us) / 100 * SHOWN_TIMING_PERCENT);
}

static void fill_timing(struct row *row, void *context, size_t index)
{
    const struct timeline *timeline = context;
    struct shown_timing shown = timeline->timings.items[index];

    width_add_cut(row_scratch(row), shown.timing->name, PAGE_FUNCTION_WIDTH);
    page_add_text(row, "name", buffer_text(&row->scratch));
    page_add_number(row, "program", shown.program);
    page_add_number(row, "kind", shown.timing->kind);
    page_add_number(row, "start",
                    layout_start_us(&timeline->build->programs.items[shown.program]) +
                        shown.timing->start_us);
    page_add_number(row, "wall", shown.timing->length_us);
}

static void write_timings(struct page *page, struct timeline *timeline)
{
    for (uint32_t i = 0; i < timeline->build->programs.count; i++)
        FOR_EACH_TIMING (timing, &timeline->build->programs.items[i])
            if (is_shown(&timeline->build->programs.items[i], timing))
                *ARRAY_PUSH(&timeline->timings) = (struct shown_timing){timing, i};
    page_write_table(page, "timings",
                     (struct table){.count = timeline->timings.count, fill_timing, timeline},
                     FOR_SCRIPTS);
    free(timeline->timings.items);
}

void page_data_write(struct page *page, struct answer *answer)
{
    struct report *report = answer->report;
    struct timeline timeline = {.report = report, .build = report->build};
    const struct table tables[] = {
        {"build", .count = 1, fill_build, &timeline},
        {"measures", .count = ARRAY_LEN(program_measures), .fill = fill_measure},
        {"invocations", .count = report->build->invocations.count, fill_invocation, &timeline},
        {"programs", .count = report->build->programs.count, fill_program, &timeline},
        {"steps", .count = report->graph.steps.count, fill_step, &timeline},
        {"path", .count = report->graph.path.count, fill_path_step, &timeline},
    };

    layout_init(&timeline.layout, report->build);
    for (size_t i = 0; i < ARRAY_LEN(tables); i++)
        page_write_table(page, tables[i].key, tables[i], FOR_SCRIPTS);
    layout_free(&timeline.layout);
    write_charts(page, &timeline);
    write_timings(page, &timeline);
}
