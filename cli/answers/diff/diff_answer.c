#include "cli/answers/diff/diff_answer.h"

#include "cli/answers/common_keys.h"
#include "cli/answers/diff/diff_causes.h"
#include "shared/merge/invocations.h"

#include <math.h>
#include <stdlib.h>

/* A smaller change in the typical step is not worth a remark. */
#define NOTABLE_RATIO_CHANGE 0.1

static const struct {
    const char *key, *title;
} change_kinds[CHANGE_KIND_COUNT] = {
    [CHANGE_SLOWER] = {"slower", "Slower"},      [CHANGE_FASTER] = {"faster", "Faster"},
    [CHANGE_ADDED] = {"added", "Added"},         [CHANGE_REMOVED] = {"removed", "Removed"},
    [CHANGE_BIGGER] = {"bigger", "More memory"},
};

static const struct {
    const char *in_json, *in_words;
} verdicts[] = {
    [VERDICT_PASSED] = {"passed", "Passed"},
    [VERDICT_EXCEEDED] = {"exceeded", "Failed"},
    [VERDICT_UNKNOWN] = {"unknown", "Cannot judge"},
};

struct judged {
    const struct gate *gate;
    enum metric metric;
};

struct change_list {
    const struct diff *diff;
    enum change_kind kind;
};

static void add_side(struct row *row, const char *key, const struct diff_side *side)
{
    row_begin_object(row, key);
    row_add_totals(row, &side->totals);
    row_add(row, "trace", NULL, value_text(side->path));
    row_add(row, "step_count", NULL, value_count((int64_t)side->steps.count));
    row_add(row, "complete", NULL, value_flag(side->build->complete));
    row_add_ending(row, side->build->ending, side->build->status);
    row_end(row);
}

static void fill_facts(struct row *row, void *context)
{
    const struct diff *diff = context;

    add_side(row, "old", &diff->old);
    add_side(row, "new", &diff->new);
    row_add(row, "matched", NULL, value_count((int64_t)diff->matched));
    if (diff->typical_ratio > 0)
        row_add(row, "typical_cpu_ratio", NULL, value_ratio(diff->typical_ratio));
}

static void fill_gate(struct row *row, void *context)
{
    const struct judged *judged = context;
    const struct gate *gate = judged->gate;

    row_begin_object(row, "gate");
    row_add(row, "metric", NULL, value_text(metric_names[judged->metric].key));
    row_add(row, "limit_percent", NULL, value_real(gate->limit_percent));
    row_add(row, "verdict", NULL, value_text(verdicts[gate->verdict].in_json));
    row_add(row, "reason", NULL, value_text(gate->reason));
    row_end(row);
}

/* A row for each metric, and then one for the active time. */
static void fill_total(struct row *row, void *context, size_t index)
{
    const struct diff *diff = context;
    bool is_active = index == METRIC_COUNT;
    enum metric metric = is_active ? METRIC_WALL : (enum metric)index;
    int64_t before =
        is_active ? diff->old.totals.active_us : metric_total(metric, &diff->old.totals);
    int64_t after =
        is_active ? diff->new.totals.active_us : metric_total(metric, &diff->new.totals);

    row_add(row, NULL, "Total", value_text(is_active ? "Active time" : metric_names[metric].title));
    row_add(row, NULL, "Old", metric_value(metric, before));
    row_add(row, NULL, "New", metric_value(metric, after));
    metric_add_change(row, metric, before, after);
}

static void add_step(struct row *row, const struct diff_side *side, uint32_t step)
{
    row_add_step(row, side->build, &side->steps.items[step], side->keys.keys[step]);
}

static void fill_change(struct row *row, void *context, size_t index)
{
    const struct change_list *list = context;
    const struct change *change = &list->diff->changes[list->kind].items[index];
    bool is_added = list->kind == CHANGE_ADDED, is_removed = list->kind == CHANGE_REMOVED;
    const struct diff_side *side = is_removed ? &list->diff->old : &list->diff->new;
    uint32_t step = is_removed ? change->old_step : change->new_step;
    const char *host = invocations_host_to_show(side->build, side->steps.items[step].first);

    add_step(row, side, step);
    buffer_printf(row_scratch(row), "%s%s%s", side->steps.items[step].name, host ? " on " : "",
                  host ? host : "");
    row_add(row, NULL, "Step", value_text(buffer_text(&row->scratch)));
    row_add(row, NULL, "Old",
            value_shown_as(metric_value(change->metric, change->before), is_added ? "-" : NULL));
    row_add(row, NULL, "New",
            value_shown_as(metric_value(change->metric, change->after), is_removed ? "-" : NULL));
    metric_add_change(row, change->metric, change->before, change->after);
    row_add(row, "metric", NULL, value_text(metric_names[change->metric].key));
    row_add(row, NULL, "Metric", value_text(metric_names[change->metric].brief));
    row_add(row, NULL, "Key", value_text(side->keys.keys[step]));
    if (!is_added && !is_removed) {
        row_begin_object(row, "old");
        add_step(row, &list->diff->old, change->old_step);
        row_end(row);
    }
}

static void add_remarks(struct answer *answer, const struct diff *diff)
{
    size_t changed = diff->changes[CHANGE_SLOWER].count + diff->changes[CHANGE_FASTER].count +
                     diff->changes[CHANGE_BIGGER].count;

    answer_add_words(answer, BLOCK_PARAGRAPH, "Steps: %s in both builds, %s added, %s removed.%s",
                     units_count((int64_t)diff->matched).text,
                     units_count((int64_t)diff->changes[CHANGE_ADDED].count).text,
                     units_count((int64_t)diff->changes[CHANGE_REMOVED].count).text,
                     changed || !diff->matched ? "" : " None changed by more than noise.");
    if (diff->causes.count == 0 && diff->typical_ratio > 0 &&
        fabs(diff->typical_ratio - 1) >= NOTABLE_RATIO_CHANGE)
        answer_add_words(answer, BLOCK_PARAGRAPH,
                         "The typical step takes %.2f times the CPU time that it did. %s",
                         diff->typical_ratio,
                         diff->drift == 1 ? "The traces do not show why."
                                          : "That is not held against single steps.");
}

static void add_how_many_more(struct answer *answer, size_t count)
{
    if (count > answer->row_limit)
        answer_add_words(answer, BLOCK_PARAGRAPH, "And %s more, which --format json lists.",
                         units_count((int64_t)(count - answer->row_limit)).text);
}

static void add_changes(struct answer *answer, const struct diff *diff, enum change_kind kind)
{
    struct change_list *list = pool_alloc(&answer->pool, 1, sizeof *list);
    size_t count = diff->changes[kind].count;
    struct table table = {
        .key = change_kinds[kind].key,
        .heading = pool_printf(&answer->pool, "%s (%s)", change_kinds[kind].title,
                               units_count((int64_t)count).text),
        .count = count,
        .fill = fill_change,
        .context = list,
    };

    *list = (struct change_list){diff, kind};
    answer_add_table(answer, table);
    add_how_many_more(answer, count);
}

void diff_fill_cause(struct row *row, void *context, size_t index)
{
    const struct diff_cause *cause = &((const struct diff *)context)->causes.items[index];

    row_add(row, "kind", NULL, value_text(diff_cause_kind(cause)));
    row_add(row, "message", "cause", value_text(cause->message));
    row_add(row, "step_count", "steps", value_count((int64_t)cause->step_count));
    metric_add_change(row, METRIC_CPU, cause->before_us, cause->after_us);
    row->subject = (struct subject){cause->is_removal ? SUBJECT_NONE : SUBJECT_CHANGE,
                                    .index = (uint32_t)index};
}

static void add_causes(struct answer *answer, struct diff *diff)
{
    size_t count = MIN_OF(diff->causes.count, answer->row_limit);
    const char **texts = pool_alloc(&answer->pool, count, sizeof *texts);

    answer_add_table_for(answer, FOR_SCRIPTS,
                         (struct table){"causes", .count = diff->causes.count,
                                        .fill = diff_fill_cause, .context = diff});
    for (size_t i = 0; i < count; i++) {
        const struct diff_cause *cause = &diff->causes.items[i];

        texts[i] = pool_printf(
            &answer->pool, "%c%s: %s", cause->after_us < cause->before_us ? '-' : '+',
            units_duration(llabs(cause->after_us - cause->before_us)).text, cause->message);
    }
    answer_add_caveats(answer, (struct caveats){NULL, texts, count, .heading = "Why"});
    add_how_many_more(answer, diff->causes.count);
}

static void fill_run(struct row *row, void *context, size_t index)
{
    const struct baseline_run *run = &((const struct baseline *)context)->runs[index];

    row_add(row, "trace", NULL, value_text(run->path));
    if (run->build)
        row_add_totals(row, &run->totals);
    row_add(row, "left_out", NULL, value_text(run->flaw));
}

static void fill_spread(struct row *row, void *context)
{
    const struct baseline *baseline = context;

    row_begin_object(row, "baseline");
    row_add(row, "metric", NULL, value_text(metric_names[baseline->metric].key));
    row_add(row, "median", NULL, metric_value(baseline->metric, baseline->median));
    row_add(row, "lowest", NULL, metric_value(baseline->metric, baseline->lowest));
    row_add(row, "highest", NULL, metric_value(baseline->metric, baseline->highest));
    row_end(row);
}

static void add_baseline(struct answer *answer, struct baseline *baseline)
{
    answer_add_facts(answer, fill_spread, baseline);
    answer_add_table_for(answer, FOR_SCRIPTS,
                         (struct table){"baseline_runs", .count = baseline->count, .fill = fill_run,
                                        .context = baseline});
    if (baseline->used_count > 1)
        answer_add_words(
            answer, BLOCK_PARAGRAPH,
            "The baseline has %zu runs, from %s to %s: a spread of %s around their median of %s. "
            "Steps are compared with the middle one.",
            baseline->used_count, metric_text(baseline->metric, baseline->lowest).text,
            metric_text(baseline->metric, baseline->highest).text,
            units_share(MAX_OF(baseline->highest - baseline->lowest, 1), baseline->median).text,
            metric_text(baseline->metric, baseline->median).text);
    for (size_t i = 0; i < baseline->count; i++)
        if (baseline->runs[i].flaw)
            answer_add_words(answer, BLOCK_PARAGRAPH, "Left out of the baseline: %s %s.",
                             baseline->runs[i].path, baseline->runs[i].flaw);
}

void diff_answer(struct answer *answer, struct diff *diff, struct baseline *baseline,
                 struct gate *gate)
{
    bool has_gaps = totals_have_gaps(&diff->old.totals) || totals_have_gaps(&diff->new.totals);
    struct judged *judged = pool_alloc(&answer->pool, 1, sizeof *judged);

    answer_add_facts(answer, fill_facts, diff);
    answer_add_words(answer, BLOCK_PARAGRAPH, "From %s to %s", diff->old.path, diff->new.path);
    answer_add_table_for(
        answer, FOR_PRINT,
        (struct table){.count = METRIC_COUNT + has_gaps, .fill = fill_total, .context = diff});
    if (baseline->count > 1)
        add_baseline(answer, baseline);
    if (gate) {
        *judged = (struct judged){gate, baseline->metric};
        answer_add_facts(answer, fill_gate, judged);
        answer_add_words(answer, BLOCK_PARAGRAPH, "%s: %s.", verdicts[gate->verdict].in_words,
                         gate->reason);
        if (gate->verdict == VERDICT_EXCEEDED && gate->is_within_baseline)
            answer_add_words(answer, BLOCK_PARAGRAPH,
                             "A run of the baseline was as high. If that was noise, set the limit "
                             "above the spread.");
    }
    answer_add_caveats(answer, (struct caveats){"caveats", diff->caveats.items, diff->caveats.count,
                                                .before = "Warning: ", .after = "."});
    add_causes(answer, diff);
    add_remarks(answer, diff);
    for (enum change_kind kind = 0; kind < CHANGE_KIND_COUNT; kind++)
        add_changes(answer, diff, kind);
}
