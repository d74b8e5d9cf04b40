/* How far the report can be trusted: what the recording missed, and what is only inferred. */
#include "cli/answers/report/headline.h"
#include "cli/answers/report/sections.h"

void section_warnings(struct answer *answer, struct report *report)
{
    const struct build *build = report->build;

    answer_add_caveats(answer,
                       (struct caveats){"warnings", build->warnings.items, build->warnings.count,
                                        .is_urgent = true, .heading = "Warnings"});
}

static const char *what_is_inferred(const struct build *build)
{
    if (build->programs.count == 0)
        return "This trace has counters and no programs. For steps and the critical path, run the "
               "build under proctrace-run.";
    if (!build->has_files)
        return "File use was not recorded, so the critical path knows only the order of sequential "
               "scripts. It is a lower bound, and may be far too short.";
    return "The critical path is inferred from what build tools declared, the files that steps "
           "wrote and read, and the order of scripts. It may miss what other build tools "
           "wait for and the files of static programs, so it is a lower bound.";
}

static void fill_quality(struct row *row, void *context)
{
    const struct build *build = ((const struct report *)context)->build;

    if (build->programs.count > 0)
        row_add(row, "complete", NULL, value_flag(build->complete));
    if (build->cpu_attributed >= 0)
        row_add(row, "cpu_attributed", NULL, value_ratio(build->cpu_attributed));
    row_add(row, "overhead_cpu_s", NULL, value_duration(build->overhead_cpu_us));
}

void section_caveats(struct answer *answer, struct report *report)
{
    const struct build *build = report->build;
    const char **inferred = pool_alloc(&answer->pool, 1, sizeof *inferred);
    struct caveats caveats = {"caveats", inferred, 1,
                              .is_urgent = build->programs.count > 0 && !build->has_files};
    struct buffer quality = {0};

    *inferred = what_is_inferred(build);
    if (report->graph.steps.count > 0)
        caveats.before = "Weighted time shares each moment among the steps then running. Gain is "
                         "the most that a faster step takes off the critical path. Time on the "
                         "path leaves out waits for a core and for nested schedulers. ";
    answer_add_caveats(answer, caveats);
    answer_add_facts(answer, fill_quality, report);
    buffer_add(&quality, report->trace_path);
    headline_add_quality(&quality, report, SIZE_MAX);
    answer_add_words(answer, BLOCK_PARAGRAPH, "%s", buffer_text(&quality));
    buffer_free(&quality);
}
