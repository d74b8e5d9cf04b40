/* What is wrong with the build. */
#include "cli/answers/common_keys.h"
#include "cli/answers/report/sections.h"

enum {
    MOST_PRINTED_OF_A_JOB = 5 /* unless more failed, or --rows asks for more than usual */
};

static void fill_finding(struct row *row, void *context, size_t index)
{
    const struct report *report = context;
    const struct finding *finding = &report->findings.list.items[index];

    row_add(row, "kind", NULL, value_text(finding->kind));
    row_add(row, "message", NULL, value_text(finding->message));
    row_add(row, "advice", NULL, value_text(finding->advice));
    row_add(row, "seconds", NULL, value_duration(finding->saving_us));
    row_add(row, "reliable", NULL, value_flag(!finding->is_unsure));
    row_add_invocation(row, report->build, finding->invocation);
}

/* It must not read as healthy where little was looked for. */
static const char *words_for_none(const struct build *build)
{
    if (build->programs.count == 0)
        return NULL;
    if (build_failed(build) || !build->complete)
        return "No findings. The build did not run to its end, so its schedule was not examined.";
    return build->has_reads ? "No findings."
                            : "No findings. Reads were not all recorded, so races and rebuilds "
                              "were not looked for.";
}

void section_findings(struct answer *answer, struct report *report)
{
    struct table for_scripts = {"findings", .count = report->findings.list.count,
                                .fill = fill_finding, .context = report};
    size_t count = report->findings.list.count, printed = count;

    while (report->build->invocations.count > 0 &&
           printed > MAX_OF(answer->row_limit / 2, MOST_PRINTED_OF_A_JOB) &&
           !report->findings.list.items[printed - 1].is_failure)
        printed--;
    answer_add_findings(answer, &report->findings, for_scripts, printed,
                        words_for_none(report->build));
    if (printed < count)
        answer_add_words(answer, BLOCK_CAPTION, "And %zu smaller findings, which --rows all lists.",
                         count - printed);
}
