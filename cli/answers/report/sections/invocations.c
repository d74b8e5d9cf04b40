/* The invocations of a merged build. Of many, print has those that failed and the longest. */
#include "shared/merge/invocations.h"
#include "cli/answers/command_line.h"
#include "cli/answers/common_keys.h"
#include "cli/answers/invocation_title.h"
#include "cli/answers/report/headline.h"
#include "cli/answers/report/sections.h"
#include "shared/merge/invocation_view.h"

static struct totals totals_of_invocation(const struct build *build, size_t index)
{
    struct invocation_view view;

    invocation_view_open(&view, build, index);

    struct totals totals = totals_of(&view.build);
    invocation_view_close(&view);
    return totals;
}

static void add_keys(struct row *row, const struct build *build, size_t index)
{
    const struct invocation *invocation = &build->invocations.items[index];
    const struct build *own = &invocation->own;

    row_add_invocation(row, build, index);
    if (invocation->program_count > 0)
        row_add_command(row, &build->programs.items[invocation->root]);
    row_add_ending(row, own->ending, own->status);
    row_add(row, "complete", NULL, value_flag(own->complete));
    row_begin_object(row, "metadata");
    for (size_t i = 0; i < own->metadata.count; i++)
        row_add(row, own->metadata.items[i].key, NULL, value_text(own->metadata.items[i].value));
    row_end(row);
}

static void add_names(struct row *row, const struct build *build,
                      const struct invocation *invocation)
{
    const char *folder =
        invocation->program_count > 0 ? invocation_folder(build, invocation->root) : "";
    struct buffer *name = row_scratch(row);

    if (invocation->program_count > 0)
        invocation_add_command(name, build, invocation->root);
    else
        buffer_add(name, "counters");
    if (build->host_count > 1)
        buffer_printf(name, " on %s", invocation_host_name(invocation));
    row_add(row, NULL, "invocation", value_text(buffer_text(name)));
    row_add(row, NULL, "folder", value_text(*folder ? folder : "."));
}

/* The time before it in which nothing on its host was traced. */
static int64_t gap_before_us(const struct build *build, size_t index)
{
    const struct invocation *own = &build->invocations.items[index];
    int64_t covered_us = UNMEASURED;

    for (const struct invocation *other = build->invocations.items; other < own; other++)
        if (other->host == own->host && other->program_count > 0)
            covered_us = MAX_OF(covered_us, invocation_end_us(other));
    return covered_us < 0 ? 0 : MAX_OF(own->start_us - covered_us, 0);
}

static void fill_invocation(struct row *row, void *context, size_t index)
{
    const struct build *build = ((const struct report *)context)->build;
    const struct invocation *invocation = &build->invocations.items[index];
    const struct build *own = &invocation->own;
    struct totals totals = totals_of_invocation(build, index);
    int64_t gap_us = gap_before_us(build, index);

    row_add_totals(row, &totals);
    add_keys(row, build, index);
    row_add(row, NULL, "#", value_count((int64_t)index + 1));
    add_names(row, build, invocation);
    row_add(row, "start_s", "start", value_instant(invocation->start_us));
    row_add(row, "untraced_before_s", "untraced before",
            value_shown_as(value_duration(gap_us), gap_us ? NULL : "-"));
    row_add(row, NULL, "wall", value_duration(totals.wall_us));
    row_add(row, NULL, "CPU", value_duration(totals.cpu_us));
    row_add(row, NULL, "memory", value_bytes(totals.peak_memory_bytes));
    row_add(row, NULL, "ending",
            value_text(build_failed(own) ? headline_ending(own->ending, own->status).text
                       : own->complete   ? "ok"
                                         : "incomplete"));
    if (invocation->program_count > 0)
        command_line_add(row_scratch(row), &build->programs.items[invocation->root]);
    row_add_detail(row, NULL, "command",
                   value_text(invocation->program_count > 0 ? buffer_text(&row->scratch) : ""));
    row_add_detail(row, NULL, "host", value_text(invocation_host_name(invocation)));
    row->subject = (struct subject){invocation->program_count > 0 ? SUBJECT_PROGRAM : SUBJECT_NONE,
                                    invocation->root, .has_failed = build_failed(own)};
}

void section_invocations(struct answer *answer, struct report *report)
{
    const struct build *build = report->build;
    struct table all = {
        .key = "invocations",
        .title = "Invocations",
        .note = "The traces that were merged. Click one to find it on the timeline.",
        .count = build->invocations.count,
        .fill = fill_invocation,
        .context = report,
    };
    struct ranking notable = {.limit = 2 * MIN_OF(answer->row_limit, all.count)};

    if (all.count == 0)
        return;
    for (size_t i = 0; i < all.count; i++) {
        const struct build *own = &build->invocations.items[i].own;

        ranking_offer(&notable, i,
                      build_failed(own) || !own->complete ? INT64_MAX : own->end_us + 1);
    }
    answer_add_table_for(answer, FOR_SCRIPTS | FOR_PAGE, all);
    answer_add_table_for(answer, FOR_PRINT, answer_excerpt(answer, all, 0, &notable));
    if (totals_have_gaps(&report->totals))
        answer_add_words(
            answer, BLOCK_PARAGRAPH, "%s (%s) passed between the invocations, and was not traced.",
            units_duration(report->totals.wall_us - report->totals.active_us).text,
            units_share(report->totals.wall_us - report->totals.active_us, report->totals.wall_us)
                .text);
}
