/* What changed since an earlier build, and why. */
#include "cli/answers/diff/diff_answer.h"
#include "cli/answers/report/sections.h"

static void fill_total(struct row *row, void *context)
{
    const struct diff *diff = context;

    if (row->audience == FOR_SCRIPTS)
        row_add(row, "since", NULL, value_text(diff->old.path));
    else if (diff->old.totals.cpu_us > 0) {
        buffer_printf(row_scratch(row), "%+.0f%%",
                      100 *
                          ((double)diff->new.totals.cpu_us / (double)diff->old.totals.cpu_us - 1));
        row_add(row, NULL, "CPU time since the earlier build", value_text(row->scratch.data));
    }
}

static void fill_slower(struct row *row, void *context, size_t index)
{
    const struct diff *diff = context;
    const struct change *change = &diff->changes[CHANGE_SLOWER].items[index];
    const char *why = diff->differences[change->new_step].words;

    row_add(row, NULL, "step", value_text(diff->new.steps.items[change->new_step].name));
    row_add(row, NULL, "old", value_duration(change->before));
    row_add(row, NULL, "new", value_duration(change->after));
    metric_add_change(row, change->metric, change->before, change->after);
    row_add_detail(row, NULL, "difference", value_text(why ? why : ""));
    row->subject = (struct subject){SUBJECT_STEP, .index = change->new_step};
}

void section_since(struct answer *answer, struct report *report)
{
    struct diff *diff = report->since;

    if (!diff)
        return;
    answer_add_facts(answer, fill_total, diff);
    answer_add_caveats(answer,
                       (struct caveats){NULL, diff->caveats.items, diff->caveats.count,
                                        .is_urgent = true, .before = "Warning: ", .after = "."});
    answer_add_table(answer, (struct table){"causes_since", "What changed",
                                            .note = "Click a cause for the steps that share it.",
                                            .count = diff->causes.count, .fill = diff_fill_cause,
                                            .context = diff});
    answer_add_table_for(answer, FOR_PAGE,
                         (struct table){.title = "Slower steps",
                                        .count = diff->changes[CHANGE_SLOWER].count,
                                        .fill = fill_slower,
                                        .context = diff});
}
