/* A profile's hottest functions and largest allocators. */
#include "cli/answers/report/sections.h"
#include "cli/support/width.h"

enum {
    MAX_PAGE_ROWS = 500 /* by each of two measures, however much was sampled */
};

static void add_function(struct row *row, const struct function_total *function,
                         enum profile_measure measure)
{
    width_add_cut(row_scratch(row), function->name,
                  row->audience == FOR_PAGE ? PAGE_FUNCTION_WIDTH : PRINTED_FUNCTION_WIDTH);
    row_add(row, NULL, "function", value_text(buffer_text(&row->scratch)));
    row_add(row, "name", NULL, value_text(function->name));
    row_add(row, "program", "program", value_text(function->program));
    row->subject = (struct subject){SUBJECT_FUNCTION, measure, .name = function->program};
}

/* The first rows, and those of the largest total or peak: a list has only one of the two. */
static struct table excerpt_of(struct answer *answer, struct table table,
                               const struct functions *functions, size_t first_rows,
                               size_t largest_rows)
{
    struct ranking largest = {.limit = largest_rows};

    for (size_t i = 0; i < functions->count; i++)
        ranking_offer(&largest, i, functions->items[i].total + functions->items[i].peak);
    return answer_excerpt(answer, table, first_rows, &largest);
}

static void fill_hot_function(struct row *row, void *context, size_t index)
{
    const struct report *report = context;
    const struct function_total *function = &report->hot_functions.items[index];

    add_function(row, function, MEASURE_CPU_NS);
    row_add(row, "self_s", "self", value_duration(function->self / NS_PER_US));
    row_add(row, NULL, "of CPU",
            value_share(function->self, report->call_trees[MEASURE_CPU_NS].total));
    row_add(row, "total_s", "total", value_duration(function->total / NS_PER_US));
}

void section_hot_functions(struct answer *answer, struct report *report)
{
    const struct functions *functions = &report->hot_functions;
    int64_t sampled_us = report->call_trees[MEASURE_CPU_NS].total / NS_PER_US;
    struct table table = {
        .key = "hot_functions",
        .title = "Hottest functions",
        .note = "Total includes callees. Click one to see it in the flame graph.",
        .sorted_by = "self",
        .count = functions->count,
        .fill = fill_hot_function,
        .context = report,
    };

    if (report->build->profile.cpu_period_ns <= 0 && functions->count == 0)
        return;
    answer_add_table_for(answer, FOR_SCRIPTS, table);
    answer_add_table_for(answer, FOR_PAGE,
                         excerpt_of(answer, table, functions, MAX_PAGE_ROWS, MAX_PAGE_ROWS));
    table.heading = pool_printf(&answer->pool, "%s (%s of CPU sampled)", table.title,
                                units_duration(sampled_us).text);
    table = table_cut(table, answer->row_limit);
    while (table.count > 0 && functions->items[table.count - 1].self == 0)
        table.count--;
    answer_add_table_for(answer, FOR_PRINT, table);
}

static void fill_allocator(struct row *row, void *context, size_t index)
{
    const struct report *report = context;
    const struct function_total *function = &report->allocators.items[index];

    add_function(row, function, MEASURE_ALLOCATED_BYTES);
    row_add(row, "allocated_bytes", "allocated", value_bytes(function->self));
    row_add(row, NULL, "of all",
            value_share(function->self, report->call_trees[MEASURE_ALLOCATED_BYTES].total));
    row_add(row, "peak_bytes", "held at peak",
            value_shown_as(value_bytes(function->peak), function->peak ? NULL : "-"));
}

/* Mappings explain a program that is much larger than its heap, as a compiler often is. */
static const char *allocators_title(struct pool *pool, const struct call_tree *trees)
{
    struct amount allocated = units_size(trees[MEASURE_ALLOCATED_BYTES].total);
    int64_t mapped_bytes = trees[MEASURE_MAPPED_BYTES].total;

    if (mapped_bytes == 0)
        return pool_printf(pool, "Largest allocators (%s allocated)", allocated.text);
    return pool_printf(pool, "Largest allocators (%s allocated, besides %s mapped)", allocated.text,
                       units_size(mapped_bytes).text);
}

void section_allocators(struct answer *answer, struct report *report)
{
    const struct functions *functions = &report->allocators;
    size_t rows = answer->row_limit;
    struct table table = {
        .key = "allocators",
        .title = "Largest allocators",
        .note = "Each run counts at its own peak. Click one to see it in the flame graph.",
        .sorted_by = "allocated",
        .count = functions->count,
        .fill = fill_allocator,
        .context = report,
    };

    if (report->build->profile.heap_period_bytes <= 0 && functions->count == 0)
        return;
    answer_add_table_for(answer, FOR_SCRIPTS, table);
    answer_add_table_for(answer, FOR_PAGE,
                         excerpt_of(answer, table, functions, MAX_PAGE_ROWS, MAX_PAGE_ROWS));
    table.heading = allocators_title(&answer->pool, report->call_trees);
    /* Those that hold the most get half as many rows again, as they need not allocate the most. */
    answer_add_table_for(answer, FOR_PRINT,
                         excerpt_of(answer, table, functions, rows, rows - rows / 2));
}
