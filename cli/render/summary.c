#include "cli/render/summary.h"

#include "cli/answers/rebuild/cause_words.h"
#include "cli/answers/report/headline.h"
#include "cli/render/document/document.h"
#include "shared/base/ranking.h"
#include "shared/base/text.h"
#include "shared/base/units.h"

#include <stdio.h>
#include <string.h>

#define PREFIX "proctrace: "
#define INDENT "  "

enum {
    MAX_LINES = 12,
    LONGEST_SHOWN = 3,
    FINDINGS_SHOWN = 3,
    LINES_FOR_A_NOTE = 3,
    MAX_NAME_WIDTH = 48,
    WRAP_LOSS = 12, /* columns of a line that go to its label and its ragged end */
};

struct summary {
    const struct report *report;
    struct screen screen;
    size_t lines_left; /* before the footer */
    struct buffer text;
};

static void put_wrapped(struct summary *summary, const char *label, size_t max_lines)
{
    max_lines = MIN_OF(max_lines, summary->lines_left);
    if (summary->text.size > 0 && max_lines > 0)
        summary->lines_left -= screen_put_wrapped(&summary->screen, EMPHASIS_NONE, label,
                                                  summary->text.data, max_lines);
    buffer_truncate(&summary->text, 0);
}

static void put_totals(struct summary *summary)
{
    headline_add_totals(&summary->text, summary->report, summary->screen.width - strlen(PREFIX));
    summary->lines_left -= screen_put_wrapped(&summary->screen, EMPHASIS_BOLD, PREFIX,
                                              summary->text.data, LINES_FOR_A_NOTE);
    buffer_truncate(&summary->text, 0);
}

static void put_cause(struct summary *summary)
{
    const struct causes *causes = &summary->report->causes;
    const struct cause *cause = report_leading_cause(summary->report);
    struct buffer words = {0};

    if (!cause)
        return;
    cause_add_summary(&words, causes, cause);
    text_add_printable(&summary->text, words.data);
    headline_add_if_room(&summary->text, SIZE_MAX, "%s", steps_counted(cause->step_count).text);
    if (causes->list.count > 1)
        headline_add_if_room(&summary->text, SIZE_MAX, "%zu more in proctrace why",
                             causes->list.count - 1);
    put_wrapped(summary, INDENT "why     ", 2);
    buffer_free(&words);
}

static void add_longest(struct buffer *out, const struct report *report, size_t width)
{
    const struct step *steps = report->graph.steps.items;
    struct ranking longest = {.limit = LONGEST_SHOWN};

    for (size_t i = 0; i < report->graph.steps.count; i++)
        if (!steps[i].wraps_scheduler)
            ranking_offer(&longest, i, step_wall_us(&steps[i]));
    ranking_finish(&longest);
    for (size_t i = 0; i < longest.top.count; i++) {
        struct rank rank = longest.top.items[i];
        size_t size = out->size;

        buffer_printf(out, "%s%s ", i == 0 ? "longest " : FACT_SEPARATOR,
                      units_duration(rank.value).text);
        width_add_squeezed(out, steps[rank.index].name, MAX_NAME_WIDTH);
        if (i > 0 && width_of(out->data) > width) {
            buffer_truncate(out, size);
            break;
        }
    }
    ranking_free(&longest);
}

static void put_headline(struct summary *summary)
{
    static void (*const lines[])(struct buffer *, const struct report *, size_t) = {
        headline_add_cores, headline_add_memory, add_longest, headline_add_path};

    put_totals(summary);
    put_cause(summary);
    for (size_t i = 0; i < ARRAY_LEN(lines); i++) {
        /* With one step, the path would repeat the line before it. */
        if (lines[i] != headline_add_path || summary->report->graph.steps.count > 1)
            lines[i](&summary->text, summary->report, summary->screen.width - strlen(INDENT));
        put_wrapped(summary, INDENT, 1);
    }
}

/* A note that would be cut waits for the report, unless it is the first. */
static bool has_room(const struct summary *summary, size_t shown, size_t kept_back)
{
    size_t needed = width_of(buffer_text(&summary->text)) / (summary->screen.width - WRAP_LOSS) + 1;

    return summary->lines_left >= kept_back + (shown == 0 ? 1 : MIN_OF(needed, LINES_FOR_A_NOTE));
}

static size_t put_findings(struct summary *summary)
{
    const struct findings *findings = &summary->report->findings;
    size_t for_warnings = summary->report->build->warnings.count > 0;
    size_t shown = 0;

    for (; shown < MIN_OF(findings->list.count, FINDINGS_SHOWN); shown++) {
        char label[16];

        document_add_finding(&summary->text, &findings->list.items[shown]);
        if (!has_room(summary, shown, for_warnings))
            break;
        snprintf(label, sizeof label, INDENT "%zu. ", shown + 1);
        put_wrapped(summary, label, summary->lines_left - for_warnings);
    }
    buffer_truncate(&summary->text, 0);
    return shown;
}

static size_t put_warnings(struct summary *summary)
{
    const struct build *build = summary->report->build;
    size_t shown = 0;

    for (; shown < build->warnings.count && summary->lines_left > 0; shown++) {
        text_add_printable(&summary->text, build->warnings.items[shown]);
        put_wrapped(summary, INDENT "warning: ", LINES_FOR_A_NOTE);
    }
    return shown;
}

/* Returns how many findings and warnings were left out. */
static size_t put_notes(struct summary *summary)
{
    size_t left = summary->report->findings.list.count + summary->report->build->warnings.count;

    if (left == 0 || summary->lines_left == 0)
        return left;
    file_writer_add(summary->screen.out, "\n");
    summary->lines_left--;
    left -= put_findings(summary);
    left -= put_warnings(summary);
    if (summary->lines_left > 0)
        file_writer_add(summary->screen.out, "\n");
    return left;
}

/* The path is never cut, as people copy it. */
static void put_footer(struct summary *summary, const char *trace_path, bool as_default,
                       size_t left_out)
{
    struct buffer *text = &summary->text;
    size_t width = summary->screen.width;
    const char *operand = as_default ? "" : " TRACE";

    buffer_add(text, INDENT);
    text_add_printable(text, trace_path);
    if (left_out > 0)
        headline_add_if_room(text, SIZE_MAX, "%zu more in proctrace report", left_out);
    headline_add_quality(text, summary->report, width);
    if (left_out == 0) {
        size_t size = text->size;

        headline_add_if_room(text, width, "next: proctrace report%s, proctrace open%s", operand,
                             operand);
        if (text->size == size)
            headline_add_if_room(text, width, "next: proctrace report%s", operand);
    }
    screen_put_line(&summary->screen, EMPHASIS_FAINT, text->data);
}

static void put_stacks_hint(struct summary *summary, bool as_default)
{
    const char *operand = as_default ? "" : " TRACE";

    if (report_has_stacks(summary->report->build))
        buffer_printf(&summary->text, "for functions: proctrace report%s, proctrace pprof%s",
                      operand, operand);
    put_wrapped(summary, INDENT "stacks  ", 2);
}

void summary_print(const struct screen *screen, const struct report *report, const char *trace_path,
                   bool as_default)
{
    struct summary summary = {report, *screen, .lines_left = MAX_LINES - 1};

    put_headline(&summary);
    put_stacks_hint(&summary, as_default);
    put_footer(&summary, trace_path, as_default, put_notes(&summary));
    buffer_free(&summary.text);
}
