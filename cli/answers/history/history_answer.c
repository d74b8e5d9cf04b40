#include "cli/answers/history/history_answer.h"

#include "cli/answers/common_keys.h"
#include "cli/answers/history/entries.h"
#include "cli/answers/history/shifts.h"
#include "shared/base/numbering.h"

#include <stdlib.h>

enum {
    DAY_LENGTH = 10,
    MINUTE_LENGTH = 5,
    MOST_PLOTTED_JOBS = 4,
    MOST_PLOTTED_STEPS = 12,
};

static void add_date(struct buffer *out, const struct past_build *build)
{
    struct amount date = units_date(build->start_time_ns);

    buffer_printf(out, "%.*s %.*s", DAY_LENGTH, date.text, MINUTE_LENGTH,
                  date.text + DAY_LENGTH + 1);
}

static void fill_build(struct row *row, void *context, size_t index)
{
    const struct past_build *build = &((const struct history *)context)->builds.items[index];

    row_add(row, "start_time", NULL, value_text(units_date(build->start_time_ns).text));
    add_date(row_scratch(row), build);
    row_add(row, NULL, "Start (UTC)", value_text(row->scratch.data));
    row_add(row, "commit", NULL, value_text(build->commit));
    buffer_printf(row_scratch(row), "%.*s", SHORT_COMMIT, build->commit ? build->commit : "-");
    row_add(row, NULL, "Commit", value_text(row->scratch.data));
    row_add_totals(row, &build->totals);
    row_add(row, NULL, "Wall", value_duration(build->totals.wall_us));
    row_add(row, NULL, "CPU", value_duration(build->totals.cpu_us));
    row_add(row, NULL, "Memory", value_bytes(build->totals.peak_memory_bytes));
    row_add(row, "trace", "Trace", value_text(build->path));
    row_add(row, "command", NULL, value_text(build->command));
    row_add_ending(row, build->ending, build->status);
    row_add(row, "left_out", NULL, value_text(build->flaw));
}

static void fill_change(struct row *row, void *context, size_t index)
{
    const struct history *history = context;
    const struct lasting_change *change = &history->changes.items[index];
    const struct past_build *first = &history->builds.items[change_first(change)];
    const struct past_build *good = &history->builds.items[change_last_good(change)];

    row_add(row, "key", NULL, value_text(change->key));
    row_add(row, "name", NULL, value_text(change->name));
    row_add(row, "metric", NULL, value_text(metric_names[change->metric].key));
    row_add(row, "before", NULL, metric_value(change->metric, change->before));
    row_add(row, "after", NULL, metric_value(change->metric, change->after));
    row_add(row, "first_commit", NULL, value_text(first->commit));
    row_add(row, "last_good_commit", NULL, value_text(good->commit));
    row_add(row, "first_trace", NULL, value_text(first->path));
    row_add(row, "last_good_trace", NULL, value_text(good->path));
    if (!change->cause)
        return;
    row_begin_object(row, "cause");
    row_add(row, "kind", NULL, value_text(change->cause_kind));
    row_add(row, "message", NULL, value_text(change->cause));
    row_end(row);
}

/* The series of a total or a step, which `like` names as a change does. */
static void add_plot(struct answer *answer, const struct history *history, const char *title,
                     const struct lasting_change *like)
{
    size_t count = history->builds.count, *marks = pool_alloc(&answer->pool, count, sizeof *marks);
    struct value *values = pool_alloc(&answer->pool, count, sizeof *values);
    const char **labels = (const char **)pool_alloc(&answer->pool, count, sizeof *labels);
    struct plot plot = {title, values, labels, .marks = marks};
    uint64_t job = like->is_total ? like->series : history->builds.items[change_first(like)].job;
    bool *is_marked = mem_alloc(count, sizeof *is_marked);
    struct buffer label = {0};

    for (size_t i = 0; i < count; i++)
        values[i] = metric_value(like->metric,
                                 like->is_total && !history->builds.items[i].flaw
                                     ? metric_total(like->metric, &history->builds.items[i].totals)
                                     : UNMEASURED);
    for (uint32_t at = like->is_total ? NO_POINT : like->last_point; at != NO_POINT;) {
        const struct history_point *point = &history->points.items[at];

        values[point->build] = metric_value(like->metric, (int64_t)point->amounts[like->metric]);
        at = point->previous;
    }
    for (size_t i = 0; i < history->changes.count; i++) {
        const struct lasting_change *change = &history->changes.items[i];

        is_marked[change_first(change)] |=
            change->series == like->series && change->metric == like->metric;
    }
    for (size_t i = 0; i < count; i++) {
        if (history->builds.items[i].job != job)
            continue;
        if (is_marked[i])
            marks[plot.mark_count++] = plot.count;
        buffer_truncate(&label, 0);
        add_date(&label, &history->builds.items[i]);
        buffer_add_char(&label, ' ');
        past_build_add_identity(&label, &history->builds.items[i]);
        labels[plot.count] = pool_intern(&answer->pool, label.data);
        values[plot.count++] = values[i];
    }
    if (plot.count > 1)
        answer_add_plot(answer, plot);
    buffer_free(&label);
    free(is_marked);
}

/* Returns how many builds the most frequent job has that can be searched. */
static size_t add_totals(struct answer *answer, const struct history *history)
{
    ARRAY(const struct past_build *) latest = {0};
    size_t *counts = mem_alloc(history->builds.count, sizeof *counts), most = 0;
    struct map jobs = {0};

    for (size_t i = history->builds.count; i-- > 0;) {
        const struct past_build *build = &history->builds.items[i];
        uint32_t job = numbering_of(&jobs, build->job);

        if (job == latest.count)
            *ARRAY_PUSH(&latest) = build;
        counts[job] += !build->flaw;
        most = MAX_OF(most, counts[job]);
    }
    if (latest.count > 1)
        answer_add_words(answer, BLOCK_PARAGRAPH,
                         "They are runs of %zu different commands or projects, and each is "
                         "compared only with its own.",
                         latest.count);
    for (size_t job = 0, plotted = 0; job < latest.count && plotted < MOST_PLOTTED_JOBS; job++) {
        const struct past_build *build = latest.items[job];

        plotted += counts[job] > 1;
        for (enum metric metric = 0; counts[job] > 1 && metric < METRIC_COUNT; metric++)
            add_plot(answer, history,
                     latest.count > 1 && build->command
                         ? pool_printf(&answer->pool, "%s of %s", metric_names[metric].words,
                                       build->command)
                         : metric_names[metric].words,
                     &(struct lasting_change){true, metric, .series = build->job});
    }
    map_free(&jobs);
    free((void *)latest.items);
    free(counts);
    return most;
}

static void add_step_plots(struct answer *answer, const struct history *history,
                           const struct history_entries *entries)
{
    struct map plotted = {0};
    struct buffer title = {0};

    for (size_t i = 0; i < entries->count; i++) {
        const struct history_entry *entry = &entries->items[i];

        for (size_t at = 0; at < entry->named_count && plotted.count < MOST_PLOTTED_STEPS; at++) {
            const struct lasting_change *change = entry->named[at];
            size_t known = plotted.count;

            if (change->is_total || numbering_of(&plotted, change->series + change->metric) < known)
                continue;
            buffer_truncate(&title, 0);
            change_add_subject(&title, change);
            add_plot(answer, history, pool_intern(&answer->pool, title.data), change);
        }
    }
    map_free(&plotted);
    buffer_free(&title);
}

static void add_changes(struct answer *answer, const struct history *history)
{
    struct history_entries entries = history_entries_choose(history, answer->row_limit);
    const char **texts = (const char **)pool_alloc(&answer->pool, entries.count, sizeof *texts);
    size_t left_out = history->changes.count;
    struct buffer text = {0};

    for (size_t i = 0; i < entries.count; i++) {
        buffer_truncate(&text, 0);
        history_entry_describe(&text, history, &entries.items[i]);
        texts[i] = pool_intern(&answer->pool, text.data);
        left_out -= entries.items[i].change_count;
    }
    answer_add_caveats(answer,
                       (struct caveats){NULL, texts, entries.count, .heading = "Lasting changes"});
    if (left_out > 0)
        answer_add_words(answer, BLOCK_PARAGRAPH,
                         "And %zu earlier or smaller ones, which --format json lists.", left_out);
    add_step_plots(answer, history, &entries);
    buffer_free(&text);
    free(entries.items);
}

void history_answer(struct answer *answer, struct history *history)
{
    size_t count = history->builds.count, shown = MIN_OF(count, answer->row_limit);
    size_t *latest = pool_alloc(&answer->pool, shown, sizeof *latest);
    struct table builds = {"builds", .count = count, .fill = fill_build, .context = history};

    answer_add_words(answer, BLOCK_PARAGRAPH, "%s build%s, from %.*s to %.*s.",
                     units_count((int64_t)count).text, count == 1 ? "" : "s", DAY_LENGTH,
                     units_date(history->builds.items[0].start_time_ns).text, DAY_LENGTH,
                     units_date(history->builds.items[count - 1].start_time_ns).text);
    if (add_totals(answer, history) < (size_t)2 * LASTING_BUILDS)
        answer_add_words(answer, BLOCK_PARAGRAPH,
                         "Changes were not looked for: that takes %d whole runs of one command.",
                         2 * LASTING_BUILDS);
    else if (history->changes.count == 0)
        answer_add_words(answer, BLOCK_PARAGRAPH,
                         "No change lasted for %d builds and stood out from the noise.",
                         LASTING_BUILDS);
    add_changes(answer, history);
    answer_add_table_for(answer, FOR_SCRIPTS, builds);
    answer_add_table_for(answer, FOR_SCRIPTS,
                         (struct table){"changes", .count = history->changes.count,
                                        .fill = fill_change, .context = history});
    for (size_t i = 0; i < shown; i++)
        latest[i] = count - shown + i;
    builds.heading =
        shown < count ? pool_printf(&answer->pool, "The last %zu builds", shown) : "Builds";
    builds.count = shown;
    builds.picked = latest;
    answer_add_table_for(answer, FOR_PRINT, builds);
    for (size_t i = 0; i < count; i++)
        if (history->builds.items[i].flaw)
            *ARRAY_PUSH(&history->warnings) =
                pool_printf(&history->pool, "left out of the search: %s %s",
                            history->builds.items[i].path, history->builds.items[i].flaw);
    answer_add_caveats(answer, (struct caveats){"warnings", history->warnings.items,
                                                history->warnings.count, .heading = "Warnings"});
}
