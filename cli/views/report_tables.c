#include "cli/views/report_tables.h"

#include "cli/analysis/holders.h"
#include "cli/views/report_head.h"
#include "cli/views/report_ranking.h"
#include "cli/views/units.h"

#include <stdlib.h>

enum measure {
    BY_WEIGHT,
    BY_CPU,
    BY_MEMORY,
    MEASURE_COUNT,
};

enum {
    LEADERS = 3
};

static const char *const measure_names[] = {"weighted time", "CPU time", "memory"};

/* A step or a program. */
struct entry {
    const char *name;
    int64_t measures[MEASURE_COUNT];
    int64_t extra;
};

struct subject {
    const char *plural, *singular, *extra_heading;
    struct entry (*entry_at)(const struct report *report, size_t index);
    struct amount (*show_extra)(int64_t value);
};

static struct entry step_at(const struct report *report, size_t index)
{
    const struct step *step = &report->steps.items[index];

    return (struct entry){step->name,
                          {step->weighted_us, step->cpu_us, step->max_rss_bytes},
                          step->end_us - step->start_us};
}

static struct entry tool_at(const struct report *report, size_t index)
{
    const struct tool_total *tool = &report->tools.items[index];

    return (struct entry){
        tool->name, {tool->weighted_us, tool->cpu_us, tool->max_rss_bytes}, (int64_t)tool->count};
}

static void add_ranked(struct document *document, const struct report *report,
                       const struct subject *subject, const struct ranking *ranking)
{
    const struct column columns[] = {
        {subject->singular, false},     {"weighted", true}, {"of build", true},
        {subject->extra_heading, true}, {"CPU", true},      {"memory", true},
    };

    document_table(document, columns, ARRAY_LEN(columns));
    for (size_t i = 0; i < ranking->top.count; i++) {
        struct entry entry = subject->entry_at(report, ranking->top.items[i].index);
        int64_t weighted_us = entry.measures[BY_WEIGHT];

        document_row(document, (const char *[]){
                                   entry.name, weighted_us ? units_duration(weighted_us).text : "-",
                                   units_share(weighted_us, report->totals.wall_us).text,
                                   subject->show_extra(entry.extra).text,
                                   units_duration(entry.measures[BY_CPU]).text,
                                   units_size(entry.measures[BY_MEMORY]).text});
    }
}

/* Every table has every measure, so another order is worth its space only if its leaders are new.
 */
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

static void add_rankings(struct document *document, const struct report *report,
                         const struct subject *subject, size_t count, size_t rows)
{
    struct ranking rankings[MEASURE_COUNT] = {0};

    for (size_t measure = 0; measure < MEASURE_COUNT; measure++) {
        struct ranking *ranking = &rankings[measure];

        ranking->limit = measure == BY_WEIGHT ? rows : rows - rows / 2;
        for (size_t i = 0; i < count; i++)
            ranking_offer(ranking, i, subject->entry_at(report, i).measures[measure]);
        ranking_finish(ranking);
        if (!has_new_leader(rankings, measure)) {
            ranking->top.count = 0;
            continue;
        }
        if (ranking->top.count < count)
            document_heading(document, "%s by %s (%zu of %s)", subject->plural,
                             measure_names[measure], ranking->top.count,
                             units_count((int64_t)count).text);
        else
            document_heading(document, "%s by %s", subject->plural, measure_names[measure]);
        add_ranked(document, report, subject, ranking);
    }
    for (size_t measure = 0; measure < MEASURE_COUNT; measure++)
        ranking_free(&rankings[measure]);
}

void tables_add_steps(struct document *document, const struct report *report, size_t rows)
{
    static const struct subject steps = {"Steps", "step", "wall", step_at, units_duration};

    add_rankings(document, report, &steps, report->steps.count, rows);
}

void tables_add_programs(struct document *document, const struct report *report, size_t rows)
{
    static const struct subject tools = {"Programs", "program", "runs", tool_at, units_count};

    add_rankings(document, report, &tools, report->tools.count, rows);
}

/* One row for the steps of the path from `first` up to `end`. Gains do not add up. */
static void add_path_row(struct document *document, const struct report *report, size_t first,
                         size_t end)
{
    const struct critical_step *items = report->path.items;
    const struct step *step = &report->steps.items[items[first].step];
    bool folded = end - first > 1;
    int64_t wall_us = 0;
    char label[64];

    for (size_t i = first; i < end; i++) {
        const struct step *next = &report->steps.items[items[i].step];

        wall_us += next->wraps_scheduler ? next->weighted_us : next->end_us - next->start_us;
    }
    snprintf(label, sizeof label, "(%s shorter steps)", units_count((int64_t)(end - first)).text);
    document_row(document,
                 (const char *[]){folded ? label : step->name, units_duration(step->start_us).text,
                                  units_duration(wall_us).text,
                                  folded ? "" : units_duration(items[first].gain_us).text});
}

void tables_add_path(struct document *document, const struct report *report, size_t rows)
{
    static const struct column columns[] = {
        {"step", false}, {"start", true}, {"wall", true}, {"gain", true}};
    const struct critical_path *path = &report->path;

    if (path->count == 0)
        return;

    bool *picked = head_pick_from_path(report, rows);
    document_heading(document, "Critical path (%s, %s of the build)",
                     units_duration(path->length_us).text,
                     units_share(path->length_us, report->totals.wall_us).text);
    document_table(document, columns, ARRAY_LEN(columns));
    for (size_t first = 0, end = 1; first < path->count; first = end++) {
        while (!picked[first] && end < path->count && !picked[end])
            end++;
        add_path_row(document, report, first, end);
    }
    free(picked);
}

void tables_add_holders(struct document *document, const struct report *report, size_t rows)
{
    static const struct column columns[] = {{"step", false}, {"held", true}, {"of peak", true}};
    const struct totals *totals = &report->totals;
    size_t capacity = MIN_OF(rows, report->build->programs.count);
    struct holder *holders = mem_alloc(capacity, sizeof *holders);
    size_t count =
        holders_at(report->build, &report->steps, totals->peak_memory_at_us, holders, capacity);

    if (count > 0 && totals->peak_memory_bytes > 0) {
        document_heading(document, "Alive at the memory peak (%s, at %s)",
                         units_size(totals->peak_memory_bytes).text,
                         units_duration(totals->peak_memory_at_us).text);
        document_table(document, columns, ARRAY_LEN(columns));
        for (const struct holder *holder = holders; holder < holders + count; holder++) {
            const char *name = holder->step == NO_STEP
                                   ? report->build->programs.items[holder->program].name
                                   : report->steps.items[holder->step].name;

            document_row(
                document,
                (const char *[]){name, units_size(holder->rss_bytes).text,
                                 units_share(holder->rss_bytes, totals->peak_memory_bytes).text});
        }
    }
    free(holders);
}
