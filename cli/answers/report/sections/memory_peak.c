/* Who held the memory at its peak. */
#include "cli/answers/holders.h"
#include "cli/answers/report/sections.h"

enum {
    MAX_HOLDERS = 1000, /* unless print has room for more */
    MAX_COUNTED = 65536,
};

/* The first `shown` of the holders, and then a row for the rest if there is any. */
struct memory_peak {
    struct report *report;
    const struct holder *holders;
    size_t count, shown;
    int64_t rest_bytes;
};

static void add_amounts(struct row *row, const struct report *report, int64_t bytes)
{
    row_add(row, "rss_bytes", "held", value_bytes(bytes));
    row_add(row, NULL, "of peak", value_share(bytes, report->totals.peak_memory_bytes));
}

static void fill_rest(struct row *row, const struct memory_peak *peak)
{
    struct buffer *name = row_scratch(row);

    if (peak->count > peak->shown)
        buffer_printf(name, "(the rest: %zu more)", peak->count - peak->shown);
    else
        buffer_add(name, "(the rest: holders unknown)");
    row_add(row, "name", "step", value_text(buffer_text(name)));
    add_amounts(row, peak->report, peak->rest_bytes);
}

static void fill_holder(struct row *row, struct report *report, const struct holder *holder)
{
    const char *name = report->build->programs.items[holder->program].name, *label = name;
    uint32_t first = holder->program;

    row->subject = (struct subject){SUBJECT_PROGRAM, .index = holder->program};
    if (holder->step != NO_STEP) {
        first = report->graph.steps.items[holder->step].first;
        name = report->graph.steps.items[holder->step].name;
        report_add_step_label(row_scratch(row), report, holder->step);
        label = buffer_text(&row->scratch);
        row->subject = (struct subject){SUBJECT_STEP, .index = holder->step};
    }
    row_add(row, "id", NULL, value_count((int64_t)first + 1));
    row_add(row, "name", NULL, value_text(name));
    row_add(row, NULL, "step", value_text(label));
    add_amounts(row, report, holder->rss_bytes);
}

static void fill_row(struct row *row, void *context, size_t index)
{
    const struct memory_peak *peak = context;

    if (index < peak->shown)
        fill_holder(row, peak->report, &peak->holders[index]);
    else
        fill_rest(row, peak);
}

static void add_table(struct answer *answer, unsigned audiences, struct memory_peak all,
                      size_t row_limit)
{
    const struct totals *totals = &all.report->totals;
    struct memory_peak *peak = pool_alloc(&answer->pool, 1, sizeof *peak);
    const char *heading =
        pool_printf(&answer->pool, "Alive at the memory peak (%s, %s %s)",
                    units_size(totals->peak_memory_bytes).text,
                    totals->peak_memory_program == NO_PROGRAM ? "at" : "between two samples, by",
                    units_duration(totals->peak_memory_at_us).text);

    *peak = all;
    peak->shown = MIN_OF(peak->count, row_limit);
    peak->rest_bytes = peak->count > 0 ? totals->peak_memory_bytes : 0;
    for (size_t i = 0; i < peak->shown; i++)
        peak->rest_bytes -= peak->holders[i].rss_bytes;
    answer_add_table_for(answer, audiences,
                         (struct table){
                             .key = "memory_peak_holders",
                             .title = "Memory peak",
                             .heading = heading,
                             .note = heading,
                             .sorted_by = "held",
                             .count = peak->shown + (peak->rest_bytes > 0),
                             .fill = fill_row,
                             .context = peak,
                         });
}

void section_memory_peak(struct answer *answer, struct report *report)
{
    size_t capacity = MIN_OF(MAX_OF(answer->row_limit, MAX_COUNTED), report->build->programs.count);
    struct holder *holders = pool_alloc(&answer->pool, capacity, sizeof *holders);
    struct memory_peak all = {.report = report, .holders = holders};

    if (report->totals.peak_memory_bytes > 0)
        all.count = holders_at_peak(report->build, &report->graph.steps, &report->totals, holders,
                                    capacity);
    add_table(answer, FOR_SCRIPTS | FOR_PAGE, all, MAX_OF(answer->row_limit, MAX_HOLDERS));
    add_table(answer, FOR_PRINT, all, answer->row_limit);
}
