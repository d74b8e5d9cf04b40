#include "cli/views/page_data.h"

#include "cli/views/page_columns.h"
#include "shared/base/text.h"
#include "shared/model/naming.h"
#include "shared/proc/counter_names.h"
#include "shared/trace/layout.h"

#include <inttypes.h>

struct writer {
    FILE *out;
    const struct report *report;
    const struct build *build;
    struct page_strings strings;
    struct page_columns columns;
    struct buffer scratch;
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

static void put_number(struct writer *writer, const char *name, int64_t value)
{
    page_columns_number(&writer->columns, name, value);
}

static void put_real(struct writer *writer, const char *name, double value)
{
    buffer_printf(page_columns_cell(&writer->columns, name), "%.6g", value);
}

/* NO_PROGRAM and NO_STEP become -1. */
static void put_index(struct writer *writer, const char *name, uint32_t index)
{
    put_number(writer, name, index == UINT32_MAX ? -1 : (int64_t)index);
}

static void put_text(struct writer *writer, const char *name, const char *text)
{
    put_number(writer, name, page_strings_add(&writer->strings, text));
}

static struct buffer *open_list(struct writer *writer, const char *name)
{
    struct buffer *list = page_columns_cell(&writer->columns, name);

    buffer_add_char(list, '[');
    return list;
}

static const char *separator(const struct buffer *list)
{
    return list->data[list->size - 1] == '[' ? "" : ",";
}

static void add_item(struct buffer *list, int64_t value)
{
    buffer_printf(list, "%s%" PRId64, separator(list), value);
}

static void close_list(struct buffer *list)
{
    buffer_add_char(list, ']');
}

static void put_texts(struct writer *writer, const char *name, const char *const *texts,
                      size_t first, size_t count)
{
    struct buffer *list = open_list(writer, name);

    for (size_t i = first; i < first + count; i++)
        add_item(list, page_strings_add(&writer->strings, texts[i]));
    close_list(list);
}

static void put_command(struct writer *writer, const struct program *program)
{
    struct buffer *list = open_list(writer, "words");
    const char *arg = program->argv;

    for (uint32_t i = 0; i < program->argc; i++, arg = program_next_arg(arg)) {
        buffer_truncate(&writer->scratch, 0);
        text_add_shell_word(&writer->scratch, arg);
        add_item(list, page_strings_add(&writer->strings, buffer_text(&writer->scratch)));
    }
    close_list(list);
}

static void put_program(struct writer *writer, const struct program *program)
{
    buffer_truncate(&writer->scratch, 0);
    naming_add_tool(&writer->scratch, program);
    put_text(writer, "tool", buffer_text(&writer->scratch));
    put_text(writer, "name", program->name);
    put_text(writer, "cwd", program->cwd);
    put_command(writer, program);
    put_index(writer, "parent", program->parent);
    put_number(writer, "pid", program->pid);
    put_number(writer, "start", layout_start_us(program));
    put_number(writer, "wall", layout_end_us(program) - layout_start_us(program));
    put_number(writer, "cpu", program->user_us < 0 ? UNMEASURED : program_cpu_us(program));
    put_number(writer, "cpuWait", program->cpu_wait_us);
    put_number(writer, "memory", program->max_rss_bytes);
    put_number(writer, "ending", program->ending);
    put_number(writer, "status", program->status);
    put_number(writer, "polled", program->seen == SEEN_POLL);
    put_texts(writer, "outputs", program->files, 0, program->output_count);
    put_texts(writer, "inputs", program->files, program->output_count, program->input_count);
}

static void write_programs(struct writer *writer)
{
    struct layout layout;

    layout_init(&layout, writer->build);
    for (size_t i = 0; i < writer->build->programs.count; i++) {
        page_columns_start_row(&writer->columns);
        put_program(writer, &writer->build->programs.items[i]);
        put_index(writer, "step", writer->report->steps.of_program[i]);
        put_number(writer, "lane", layout.lanes[i]);
    }
    page_columns_finish(&writer->columns, "programs", writer->out);
    fprintf(writer->out, "\"schedulerLanes\":%" PRIu32 ",\n", layout.scheduler_lanes);
    layout_free(&layout);
}

static void put_edges(struct writer *writer, const char *name, size_t step, enum edge_kind kind)
{
    const struct graph *graph = &writer->report->graph;
    struct buffer *list = open_list(writer, name);

    for (uint32_t i = graph->first_edge[step]; i < graph->first_edge[step + 1]; i++)
        if (graph->edges[i].kind == kind)
            add_item(list, graph->edges[i].from);
    close_list(list);
}

static void write_steps(struct writer *writer)
{
    for (size_t i = 0; i < writer->report->steps.count; i++) {
        const struct step *step = &writer->report->steps.items[i];

        page_columns_start_row(&writer->columns);
        put_text(writer, "name", step->name);
        put_index(writer, "first", step->first);
        put_number(writer, "start", step->start_us);
        put_number(writer, "wall", MAX_OF(step->end_us - step->start_us, 0));
        put_number(writer, "weighted", step->weighted_us);
        put_number(writer, "cpu", step->cpu_us);
        put_number(writer, "cpuWait", step->cpu_wait_us);
        put_number(writer, "memory", step->max_rss_bytes);
        put_number(writer, "ending", step->ending);
        put_number(writer, "status", step->status);
        put_edges(writer, "needs", i, EDGE_FILE);
        put_edges(writer, "follows", i, EDGE_ORDER);
    }
    page_columns_finish(&writer->columns, "steps", writer->out);
}

static void write_path(struct writer *writer)
{
    for (size_t i = 0; i < writer->report->path.count; i++) {
        page_columns_start_row(&writer->columns);
        put_index(writer, "step", writer->report->path.items[i].step);
        put_number(writer, "gain", writer->report->path.items[i].gain_us);
    }
    page_columns_finish(&writer->columns, "path", writer->out);
}

static void write_tools(struct writer *writer)
{
    for (size_t i = 0; i < writer->report->tools.count; i++) {
        const struct tool_total *tool = &writer->report->tools.items[i];

        page_columns_start_row(&writer->columns);
        put_text(writer, "name", tool->name);
        put_number(writer, "runs", (int64_t)tool->count);
        put_number(writer, "cpu", tool->cpu_us);
        put_number(writer, "weighted", tool->weighted_us);
        put_number(writer, "memory", tool->max_rss_bytes);
    }
    page_columns_finish(&writer->columns, "tools", writer->out);
}

static void write_findings(struct writer *writer)
{
    for (size_t i = 0; i < writer->report->findings.list.count; i++) {
        const struct finding *finding = &writer->report->findings.list.items[i];

        page_columns_start_row(&writer->columns);
        put_text(writer, "message", finding->message);
        put_text(writer, "advice", finding->advice);
        put_number(writer, "saving", finding->saving_us);
        put_index(writer, "step", finding->step);
    }
    page_columns_finish(&writer->columns, "findings", writer->out);
}

static void put_points(struct writer *writer, const struct counter *counter)
{
    struct buffer *list = open_list(writer, "times");

    for (size_t i = 0; i < counter->points.count; i++)
        add_item(list, counter->points.items[i].time_us);
    close_list(list);
    list = open_list(writer, "values");
    for (size_t i = 0; i < counter->points.count; i++)
        buffer_printf(list, "%s%.6g", separator(list), counter->points.items[i].value);
    close_list(list);
}

static void write_charts(struct writer *writer)
{
    for (size_t i = 0; i < ARRAY_LEN(charts); i++) {
        const struct counter *counter = build_find_counter(writer->build, charts[i].counter);

        if (!counter_peak(counter) || (charts[i].is_machine && writer->build->programs.count > 0))
            continue;
        page_columns_start_row(&writer->columns);
        put_text(writer, "label", charts[i].label);
        put_text(writer, "unit", charts[i].unit);
        put_real(writer, "peak", counter_peak(counter)->value);
        put_points(writer, counter);
    }
    page_columns_finish(&writer->columns, "charts", writer->out);
}

/* A table of one row. */
static void write_totals(struct writer *writer)
{
    const struct build *build = writer->build;
    const struct totals *totals = &writer->report->totals;

    page_columns_start_row(&writer->columns);
    put_number(writer, "wall", totals->wall_us);
    put_number(writer, "cpu", totals->cpu_us);
    put_number(writer, "memory", totals->peak_memory_bytes);
    put_number(writer, "path", writer->report->path.length_us);
    put_number(writer, "startMs", build->start_time_ns / NS_PER_MS);
    put_number(writer, "ending", build->ending);
    put_number(writer, "status", build->status);
    put_number(writer, "complete", build->complete);
    put_number(writer, "overhead", build->overhead_cpu_us);
    put_real(writer, "attributed", build->cpu_attributed);
    put_real(writer, "cores", build->host.cores);
    put_text(writer, "host", build->host.name);
    put_texts(writer, "warnings", build->warnings.items, 0, build->warnings.count);
    page_columns_finish(&writer->columns, "totals", writer->out);
}

void page_data_write(FILE *out, const struct report *report)
{
    struct writer writer = {.out = out, .report = report, .build = report->build};

    fputc('{', out);
    write_totals(&writer);
    write_findings(&writer);
    write_programs(&writer);
    write_steps(&writer);
    write_path(&writer);
    write_tools(&writer);
    write_charts(&writer);
    fputs("\"strings\":", out);
    page_strings_finish(&writer.strings, out);
    fputc('}', out);
    buffer_free(&writer.scratch);
}
