#include "cli/answers/report/report.h"

#include "cli/answers/invocation_title.h"
#include "cli/answers/report/sections.h"
#include "shared/merge/invocations.h"

#include <stdlib.h>

static void name_invocations(struct report *report)
{
    const struct build *build = report->build;
    struct buffer title = {0};

    report->invocation_titles =
        (const char **)pool_alloc(&report->pool, build->invocations.count, sizeof(char *));
    for (size_t i = 0; i < build->invocations.count; i++) {
        buffer_truncate(&title, 0);
        if (build->invocations.items[i].program_count > 0)
            invocation_add_title(&title, build, build->invocations.items[i].root);
        report->invocation_titles[i] =
            pool_printf(&report->pool, "#%zu %s", i + 1, title.size > 0 ? title.data : "counters");
    }
    buffer_free(&title);
}

void report_make(const struct build *build, struct report *report)
{
    *report = (struct report){.build = build, .totals = totals_of(build)};
    graph_make(build, &report->graph);
    findings_find(&report->graph, &report->findings);
    causes_find_if_rebuilt(&report->graph, &report->causes);
    program_totals_find(build, &report->graph.steps, &report->programs);
    name_invocations(report);
}

const struct cause *report_leading_cause(const struct report *report)
{
    const struct causes *causes = &report->causes;

    for (size_t i = 0; recipes_are_incremental(&causes->recipes) && i < causes->list.count; i++)
        if (causes->list.items[i].reason != REASON_UNKNOWN)
            return &causes->list.items[i];
    return NULL;
}

bool report_has_stacks(const struct build *build)
{
    return build->profile.cpu_samples.count + build->profile.allocations.count > 0;
}

void report_add_stacks(struct report *report)
{
    struct call_tree *trees = report->call_trees;

    if (!report_has_stacks(report->build))
        return;
    for (enum profile_measure measure = 0; measure < PROFILE_MEASURE_COUNT; measure++)
        call_tree_make(report->build, measure, &report->pool, &trees[measure]);
    functions_find_hot(&trees[MEASURE_CPU_NS], &report->hot_functions);
    functions_find_allocators(&trees[MEASURE_ALLOCATED_BYTES], &trees[MEASURE_PEAK_BYTES],
                              &report->allocators);
}

void report_add_step_label(struct buffer *out, struct report *report, uint32_t index)
{
    const struct step *step = &report->graph.steps.items[index];
    const char *host = invocations_host_to_show(report->build, step->first);

    buffer_add(out, step->name);
    if (host)
        buffer_printf(out, " on %s", host);
}

#define LIST_SECTION(name) name,

void report_answer(struct answer *answer, struct report *report, const char *trace_path)
{
    static report_section *const sections[] = {REPORT_SECTIONS(LIST_SECTION)};

    report->trace_path = trace_path;
    answer->report = report;
    for (size_t i = 0; i < ARRAY_LEN(sections); i++)
        sections[i](answer, report);
}

void report_free(struct report *report)
{
    for (size_t i = 0; i < PROFILE_MEASURE_COUNT; i++)
        call_tree_free(&report->call_trees[i]);
    free(report->hot_functions.items);
    free(report->allocators.items);
    findings_free(&report->findings);
    causes_free(&report->causes);
    graph_free(&report->graph);
    free(report->programs.items);
    pool_free(&report->programs.names);
    pool_free(&report->pool);
}
