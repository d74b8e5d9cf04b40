/* What each step and each program cost, and the steps of the critical path. */
#include "cli/answers/common_keys.h"
#include "cli/answers/report/headline.h"
#include "cli/answers/report/sections.h"
#include "shared/model/paths.h"

#include <stdlib.h>

enum order {
    BY_WEIGHT,
    BY_CPU,
    BY_MEMORY,
    ORDER_COUNT,
};

enum {
    LEADERS = 3,
    MIN_PERCENT_LISTED = 1,
};

/* Of a step, or of all runs of a program. */
struct costs {
    int64_t by[ORDER_COUNT];
};

typedef struct costs costs_finder(const struct report *report, size_t index);

/* Print has every cost in every table, so another order is worth its space only if its leaders are
 * new. */
static bool has_new_leader(const struct ranking *rankings, size_t last)
{
    for (size_t i = 0; i < MIN_OF(rankings[last].top.count, LEADERS); i++) {
        bool shown = false;

        for (size_t earlier = 0; earlier < last; earlier++)
            shown |= ranking_has(&rankings[earlier], rankings[last].top.items[i].index);
        if (!shown)
            return true;
    }
    return false;
}

static void print_ranked(struct answer *answer, struct table table, enum order order,
                         const struct ranking *ranking)
{
    static const char *const names[ORDER_COUNT] = {"weighted time", "CPU time", "memory"};
    size_t *picked = pool_alloc(&answer->pool, ranking->top.count, sizeof *picked);

    for (size_t i = 0; i < ranking->top.count; i++)
        picked[i] = ranking->top.items[i].index;
    table.title = pool_printf(&answer->pool, "%s by %s", table.title, names[order]);
    table.picked = picked;
    answer_add_table_for(answer, FOR_PRINT, table_cut(table, ranking->top.count));
}

/* Print cannot be sorted, so it gets the costliest rows in each order. */
static void add_with_rankings(struct answer *answer, struct table table, costs_finder *costs_of)
{
    struct ranking rankings[ORDER_COUNT] = {0};
    size_t rows = answer->row_limit;

    answer_add_table_for(answer, FOR_SCRIPTS | FOR_PAGE, table);
    for (enum order order = 0; order < ORDER_COUNT; order++) {
        struct ranking *ranking = &rankings[order];

        ranking->limit = order == BY_WEIGHT ? rows : rows - rows / 2;
        for (size_t i = 0; i < table.count; i++)
            ranking_offer(ranking, i, costs_of(table.context, i).by[order]);
        ranking_finish(ranking);
        if (has_new_leader(rankings, order))
            print_ranked(answer, table, order, ranking);
        else
            ranking->top.count = 0;
    }
    for (enum order order = 0; order < ORDER_COUNT; order++)
        ranking_free(&rankings[order]);
}

static void add_weight(struct row *row, const struct report *report, int64_t weighted_us)
{
    row_add(row, "weighted_s", "weighted",
            value_shown_as(value_duration(weighted_us), weighted_us ? NULL : "-"));
    row_add(row, NULL, "of build", value_share(weighted_us, report->totals.active_us));
}

static void add_outputs(struct row *row, const struct graph *graph, const struct step *step)
{
    struct paths paths = {0};

    for (uint32_t i = step->first; i != NO_PROGRAM; i = graph->steps.next_program[i])
        paths_add(&paths, graph->build, &graph->build->programs.items[i], ACCESS_WRITE);
    paths_drop_repeats(&paths);
    row_add_texts(row, "outputs", paths.items, paths.count);
    free(paths.items);
}

static void add_edge(struct row *row, const struct graph *graph, const struct edge *edge)
{
    row_begin_object(row, NULL);
    row_add(row, "id", NULL, value_count((int64_t)graph->steps.items[edge->from].first + 1));
    row_add(row, "kind", NULL, value_text(edge->evidence & EVIDENCE_FILE ? "file" : "order"));
    row_begin_list(row, "evidence");
    for (unsigned bit = 1; bit < EVIDENCE_END; bit <<= 1)
        if (edge->evidence & bit)
            row_add_item(row, value_text(evidence_name(bit)));
    row_end(row);
    row_end(row);
}

/* Print has room only for its number. */
static void add_invocation(struct row *row, const struct report *report, uint32_t step)
{
    uint16_t invocation =
        report->build->programs.items[report->graph.steps.items[step].first].invocation;

    if (report->build->invocations.count < 2)
        return;
    if (row->audience == FOR_PAGE)
        row_add(row, NULL, "invocation", value_text(report->invocation_titles[invocation]));
    else
        row_add(row, NULL, "invocation", value_count(invocation + 1));
}

/* People get the step's label, and scripts all that is known of it. */
static void add_step(struct row *row, struct report *report, uint32_t index)
{
    struct graph *graph = &report->graph;
    const struct step *step = &graph->steps.items[index];

    if (row->audience != FOR_SCRIPTS) {
        report_add_step_label(row_scratch(row), report, index);
        row_add(row, NULL, "step", value_text(buffer_text(&row->scratch)));
        add_invocation(row, report, index);
        row->subject = (struct subject){SUBJECT_STEP, .index = index};
        return;
    }
    if (!graph->keys.keys)
        graph_add_keys(graph);
    row_add_step(row, report->build, step, graph->keys.keys[index]);
    if (report->build->has_files)
        add_outputs(row, graph, step);
    row_begin_list(row, "after");
    for (uint32_t i = graph->first_edge[index]; i < graph->first_edge[index + 1]; i++)
        add_edge(row, graph, &graph->edges[i]);
    row_end(row);
}

static struct costs costs_of_step(const struct report *report, size_t index)
{
    const struct step *step = &report->graph.steps.items[index];

    return (struct costs){{step->weighted_us, step->cpu_us, step->max_rss_bytes}};
}

/* The page's timeline reads these columns too, by their headings: see assets/data.js. */
static void fill_step(struct row *row, void *context, size_t index)
{
    struct report *report = context;
    const struct step *step = &report->graph.steps.items[index];

    add_step(row, report, (uint32_t)index);
    add_weight(row, report, step->weighted_us);
    row_add(row, NULL, "wall", value_duration(step_wall_us(step)));
    row_add(row, NULL, "CPU", value_duration(step->cpu_us));
    row_add(row, NULL, "memory", value_bytes(step->max_rss_bytes));
    row_add_detail(row, NULL, "start", value_instant(step->start_us));
    row_add_detail(row, NULL, "ending",
                   value_text(headline_ending(step->ending, step->status).text));
}

void section_steps(struct answer *answer, struct report *report)
{
    struct table table = {
        .key = "steps",
        .title = "Steps",
        .note = "Weighted time shares each moment among the steps at work. An orange edge marks "
                "the critical path.",
        .sorted_by = "weighted",
        .count = report->graph.steps.count,
        .fill = fill_step,
        .context = report,
    };

    add_with_rankings(answer, table, costs_of_step);
}

static struct costs costs_of_program(const struct report *report, size_t index)
{
    const struct program_total *program = &report->programs.items[index];

    return (struct costs){{program->weighted_us, program->cpu_us, program->max_rss_bytes}};
}

static void fill_program(struct row *row, void *context, size_t index)
{
    const struct report *report = context;
    const struct program_total *program = &report->programs.items[index];

    row_add(row, "name", "program", value_text(program->name));
    add_weight(row, report, program->weighted_us);
    row_add(row, "count", "runs", value_count((int64_t)program->count));
    row_add(row, "cpu_s", "CPU", value_duration(program->cpu_us));
    row_add(row, "max_rss_bytes", "memory", value_bytes(program->max_rss_bytes));
    row->subject.kind = SUBJECT_PROGRAM_NAME;
}

void section_programs(struct answer *answer, struct report *report)
{
    struct table table = {
        .key = "programs",
        .title = "Programs",
        .note = "All runs of each program. Click one to mark its runs on the timeline.",
        .sorted_by = "CPU",
        .count = report->programs.count,
        .fill = fill_program,
        .context = report,
    };

    add_with_rankings(answer, table, costs_of_program);
}

static void fill_path_step(struct row *row, void *context, size_t index)
{
    struct report *report = context;
    const struct critical_step *on_path = &report->graph.path.items[index];
    const struct step *step = &report->graph.steps.items[on_path->step];

    add_step(row, report, on_path->step);
    row_add(row, "weighted_s", NULL, value_duration(step->weighted_us));
    row_add(row, NULL, "start", value_instant(step->start_us));
    row_add(row, NULL, "wall", value_duration(step_wall_us(step)));
    row_add(row, "on_path_s", "on path", value_duration(on_path->length_us));
    row_add(row, "gain_s", "gain", value_duration(on_path->gain_us));
    row_add_detail(row, NULL, "CPU", value_duration(step->cpu_us));
    row_add_detail(row, NULL, "memory", value_bytes(step->max_rss_bytes));
}

/* Print folds each run of short steps on the path into one row. */
struct folded_path {
    struct report *report;
    size_t *starts; /* by row: its first position on the path. One more marks the end */
};

static void fill_folded_steps(struct row *row, void *context, size_t index)
{
    const struct folded_path *folded = context;
    const struct critical_step *path = folded->report->graph.path.items;
    const struct step *steps = folded->report->graph.steps.items;
    size_t first = folded->starts[index], end = folded->starts[index + 1];
    int64_t wall_us = 0, length_us = 0;

    if (end - first == 1) {
        fill_path_step(row, folded->report, first);
        return;
    }
    for (size_t i = first; i < end; i++) {
        wall_us += step_wall_us(&steps[path[i].step]);
        length_us += path[i].length_us;
    }
    buffer_printf(row_scratch(row), "(%s short steps)", units_count((int64_t)(end - first)).text);
    row_add(row, NULL, "step", value_text(buffer_text(&row->scratch)));
    add_invocation(row, folded->report, path[first].step);
    row_add(row, NULL, "start", value_instant(steps[path[first].step].start_us));
    row_add(row, NULL, "wall", value_duration(wall_us));
    row_add(row, NULL, "on path", value_duration(length_us));
    /* Gains do not add up. */
    row_add(row, NULL, "gain", value_shown_as(value_duration(UNMEASURED), ""));
}

static void print_folded_path(struct answer *answer, struct report *report)
{
    const struct critical_path *path = &report->graph.path;
    bool *is_long = headline_pick_from_path(report, answer->row_limit, MIN_PERCENT_LISTED);
    struct folded_path *folded = pool_alloc(&answer->pool, 1, sizeof *folded);
    struct table table = {
        .heading = pool_printf(&answer->pool, "Critical path (%s, %s of the build)",
                               units_duration(path->length_us).text,
                               units_share(path->length_us, report->totals.active_us).text),
        .fill = fill_folded_steps,
        .context = folded,
    };

    folded->report = report;
    folded->starts = pool_alloc(&answer->pool, path->count + 1, sizeof *folded->starts);
    for (size_t i = 0; i < path->count; i++)
        if (i == 0 || is_long[i] || is_long[i - 1])
            folded->starts[table.count++] = i;
    folded->starts[table.count] = path->count;
    answer_add_table_for(answer, FOR_PRINT, table);
    free(is_long);
}

void section_critical_path(struct answer *answer, struct report *report)
{
    struct table table = {
        .key = "critical_path",
        .title = "Critical path",
        .note = "Inferred, so a lower bound. Time on the path leaves out waits for a core and for "
                "nested schedulers. Gain is the most that a faster step takes off the path.",
        .count = report->graph.path.count,
        .fill = fill_path_step,
        .context = report,
    };

    answer_add_table_for(answer, FOR_SCRIPTS | FOR_PAGE, table);
    print_folded_path(answer, report);
}
