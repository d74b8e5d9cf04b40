#include "cli/views/page/page_data.h"

#include "cli/analysis/findings/holders.h"
#include "cli/views/page/page_writer.h"
#include "shared/base/ranking.h"
#include "shared/base/text.h"
#include "shared/model/counter_names.h"
#include "shared/model/merge/parts.h"
#include "shared/model/naming/naming.h"
#include "shared/trace/layout.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* These bound the page, however much was sampled. */
enum {
    MAX_CALLS = 20000,
    MAX_FUNCTIONS = 500, /* by each of two measures */
    MAX_NAME_SIZE = 300,
    MAX_HOLDERS = 1000,
};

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
        if (writer->build->parts.count > 0)
            put_number(writer, "part", writer->build->programs.items[i].part);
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

static void write_holders(struct writer *writer)
{
    const struct report *report = writer->report;
    struct holder *holders = mem_alloc(MAX_HOLDERS, sizeof *holders);
    size_t count = holders_at(writer->build, &report->steps, report->totals.peak_memory_host,
                              report->totals.peak_memory_at_us, holders, MAX_HOLDERS);

    for (size_t i = 0; i < count && report->totals.peak_memory_bytes > 0; i++) {
        page_columns_start_row(&writer->columns);
        put_index(writer, "step", holders[i].step);
        put_index(writer, "program", holders[i].program);
        put_number(writer, "held", holders[i].rss_bytes);
    }
    page_columns_finish(&writer->columns, "holders", writer->out);
    free(holders);
}

static uint32_t add_function_name(struct writer *writer, const char *name)
{
    size_t size = strnlen(name, MAX_NAME_SIZE);

    buffer_truncate(&writer->scratch, 0);
    buffer_printf(&writer->scratch, "%.*s%s", (int)size, name, name[size] ? "…" : "");
    return page_strings_add(&writer->strings, buffer_text(&writer->scratch));
}

/* The value that at most the ranking's limit of those offered are above. Frees the ranking. */
static int64_t cut_off(struct ranking *ranking)
{
    ranking_finish(ranking);
    ranking_free(ranking);
    return ranking->to_beat;
}

/* A caller is at least as large as its callee, so the largest calls form a tree. */
static void put_calls(struct writer *writer, const struct call_tree *tree)
{
    static const char *const names[] = {"names", "callers", "selves", "totals"};
    struct buffer lists[ARRAY_LEN(names)] = {0};
    struct ranking largest = {.limit = MAX_CALLS};
    uint32_t *positions = mem_alloc(tree->calls.count, sizeof *positions);
    uint32_t kept = 0;

    for (size_t i = 0; i < tree->calls.count; i++)
        ranking_offer(&largest, i, tree->calls.items[i].total);

    int64_t too_small = cut_off(&largest);
    for (size_t i = 0; i < tree->calls.count; i++) {
        const struct call *call = &tree->calls.items[i];

        if (call->total <= too_small)
            continue;

        int64_t cells[] = {add_function_name(writer, call->name),
                           call->caller == NO_CALL ? -1 : (int64_t)positions[call->caller],
                           call->self, call->total};
        for (size_t column = 0; column < ARRAY_LEN(names); column++)
            buffer_printf(&lists[column], "%s%" PRId64, kept > 0 ? "," : "", cells[column]);
        positions[i] = kept++;
    }
    for (size_t column = 0; column < ARRAY_LEN(names); column++) {
        buffer_printf(page_columns_cell(&writer->columns, names[column]), "[%s]",
                      buffer_text(&lists[column]));
        buffer_free(&lists[column]);
    }
    free(positions);
}

static void write_flames(struct writer *writer)
{
    for (int measure = 0; measure < PROFILE_MEASURE_COUNT; measure++) {
        const struct call_tree *tree = &writer->report->call_trees[measure];

        if (tree->total == 0)
            continue;
        page_columns_start_row(&writer->columns);
        put_number(writer, "measure", measure);
        put_number(writer, "sum", tree->total);
        put_calls(writer, tree);
    }
    page_columns_finish(&writer->columns, "flames", writer->out);
}

static void write_functions(struct writer *writer, const char *name,
                            const struct functions *functions)
{
    /* A list has totals or peaks, never both. */
    struct ranking largest = {.limit = MAX_FUNCTIONS};

    for (size_t i = 0; i < functions->count; i++)
        ranking_offer(&largest, i, functions->items[i].total + functions->items[i].peak);

    int64_t too_small = cut_off(&largest);
    for (size_t i = 0; i < functions->count; i++) {
        const struct function_total *function = &functions->items[i];

        if (i >= MAX_FUNCTIONS && function->total + function->peak <= too_small)
            continue;
        page_columns_start_row(&writer->columns);
        put_number(writer, "name", add_function_name(writer, function->name));
        put_text(writer, "program", function->program);
        put_number(writer, "self", function->self);
        put_number(writer, "total", function->total);
        put_number(writer, "peak", function->peak);
    }
    page_columns_finish(&writer->columns, name, writer->out);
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

static void write_parts(struct writer *writer)
{
    for (size_t i = 0; i < writer->build->parts.count; i++) {
        const struct part *part = &writer->build->parts.items[i];
        const struct totals *totals = &writer->report->part_totals[i];

        page_columns_start_row(&writer->columns);
        put_index(writer, "root", part->root);
        put_text(writer, "host", part_host_name(part));
        put_number(writer, "start", part->start_us);
        put_number(writer, "wall", totals->wall_us);
        put_number(writer, "cpu", totals->cpu_us);
        put_number(writer, "memory", totals->peak_memory_bytes);
        put_number(writer, "ending", part->own.ending);
        put_number(writer, "status", part->own.status);
    }
    page_columns_finish(&writer->columns, "parts", writer->out);
}

/* A table of one row. */
static void write_totals(struct writer *writer)
{
    const struct build *build = writer->build;
    const struct totals *totals = &writer->report->totals;

    page_columns_start_row(&writer->columns);
    put_number(writer, "wall", totals->wall_us);
    put_number(writer, "active", totals->active_us);
    put_number(writer, "cpu", totals->cpu_us);
    put_number(writer, "memory", totals->peak_memory_bytes);
    put_number(writer, "memoryAt", totals->peak_memory_at_us);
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
    write_parts(&writer);
    write_findings(&writer);
    write_programs(&writer);
    write_steps(&writer);
    write_path(&writer);
    write_tools(&writer);
    write_holders(&writer);
    write_charts(&writer);
    write_flames(&writer);
    write_functions(&writer, "hotFunctions", &report->hot_functions);
    write_functions(&writer, "allocators", &report->allocators);
    fputs("\"strings\":", out);
    page_strings_finish(&writer.strings, out);
    fputc('}', out);
    buffer_free(&writer.scratch);
}
