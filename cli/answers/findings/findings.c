#include "cli/answers/findings/findings.h"

#include "cli/answers/findings/context.h"
#include "cli/answers/invocation_title.h"
#include "shared/merge/invocation_view.h"
#include "shared/merge/invocations.h"

#include <stdlib.h>
#include <string.h>

enum {
    SHARED_HOST_PERCENT = 25,
    MOST_OF_A_KIND_MERGED = 5,
};

const char *const finding_kinds[] = {
    "oom_kill",           "failed_step",
    "missing_dependency", "stale_read",
    "write_conflict",     "serial_phase",
    "late_long_step",     "idle_cores",
    "scheduler_overhead", "repeated_command",
    "compiled_twice",     "cpu_throttled",
    "memory_pressure",    "io_bound",
    "other_load",         "cpu_stolen",
    "too_many_jobs",      "never_up_to_date",
    "precompile_headers", "cancelled",
    "stalled_step",       NULL,
};

const char *findings_why_unexamined(const struct build *build, const char *kind)
{
    if (!build->has_reads &&
        words_listed(kind, "missing_dependency stale_read write_conflict never_up_to_date"))
        return "the trace does not have the files that were read";
    if ((build_failed(build) || !build->complete) &&
        words_listed(
            kind, "precompile_headers idle_cores late_long_step serial_phase scheduler_overhead"))
        return "the build did not run to its end";
    return NULL;
}

static bool goes_before(const struct finding *a, const struct finding *b)
{
    return !b->is_failure && (a->is_failure || a->saving_us > b->saving_us);
}

/* There are only a few, and equals must keep their order. */
static void sort_by_time_at_stake(struct finding *items, size_t count)
{
    for (size_t i = 1; i < count; i++)
        for (size_t j = i; j > 0 && goes_before(&items[j], &items[j - 1]); j--) {
            struct finding swapped = items[j];

            items[j] = items[j - 1];
            items[j - 1] = swapped;
        }
}

static void examine(struct finding_context *context)
{
    /* Causes come before their symptoms, which they mark as explained. */
    find_oom_kill(context);
    find_failed_steps(context);
    find_cancellation(context);
    find_races(context);
    for (size_t i = 0; i < context->findings->list.count; i++)
        context->findings->list.items[i].is_failure = true;
    find_stalled_steps(context);
    find_never_up_to_date(context);
    find_repeated_commands(context);
    find_sources_compiled_twice(context);
    /* The schedule of a build that stopped early says little about the whole one. */
    if (!context->failed && context->build->complete) {
        find_headers_to_precompile(context);
        find_idle_cores(context);
        find_late_steps(context);
        find_serial_phases(context);
        find_scheduler_overhead(context);
    }
    /* Last, so that a busy machine hides nothing that is wrong with the build itself. */
    find_machine_trouble(context);
}

static bool shares_host(const struct build *build, const struct invocation *invocation)
{
    int64_t shared_us = 0;

    for (size_t i = 0; i < build->invocations.count; i++)
        shared_us += invocations_overlap_us(invocation, &build->invocations.items[i]);
    return shared_us > invocation->own.end_us / 100 * SHARED_HOST_PERCENT;
}

/* Each invocation is judged alone, against its own machine, so the time between them and the
 * limits of other hosts have no say. */
static void examine_invocation(const struct build *build, const struct steps *all_steps,
                               uint16_t index, struct findings *findings)
{
    const struct invocation *invocation = &build->invocations.items[index];
    struct findings own = {0};
    struct buffer name = {0};
    struct invocation_view view;
    struct graph graph;
    struct finding_context context;

    invocation_view_open(&view, build, index);
    graph_make(&view.build, &graph);
    context_open(&context, &graph, &own);
    context.whole_us = invocations_active_us(build, invocation->host, build->end_us);
    context.shares_host = shares_host(build, invocation);
    examine(&context);
    context_close(&context);
    invocation_add_title(&name, build, invocation->root);
    for (size_t i = 0; i < own.list.count; i++) {
        struct finding finding = own.list.items[i];

        finding.invocation = index;
        finding.message = pool_printf(&findings->pool, "In invocation %u (%s): %s", index + 1U,
                                      buffer_text(&name), finding.message);
        finding.advice = pool_intern(&findings->pool, finding.advice);
        if (finding.step != NO_STEP)
            finding.step =
                all_steps->of_program[view.origins[graph.steps.items[finding.step].first]];
        if (finding.other_step != NO_STEP)
            finding.other_step =
                all_steps->of_program[view.origins[graph.steps.items[finding.other_step].first]];
        finding.program =
            finding.program != NO_PROGRAM ? view.origins[finding.program] : invocation->root;
        *ARRAY_PUSH(&findings->list) = finding;
    }
    buffer_free(&name);
    findings_free(&own);
    graph_free(&graph);
    invocation_view_close(&view);
}

/* A hundred shards with one fault need not say so a hundred times. */
static void drop_surplus(struct findings *findings)
{
    struct finding *items = findings->list.items;
    size_t kept = 0;

    for (size_t i = 0; i < findings->list.count; i++) {
        size_t of_kind = 0;

        for (size_t at = 0; at < kept; at++)
            of_kind += strcmp(items[at].kind, items[i].kind) == 0;
        if (of_kind < MOST_OF_A_KIND_MERGED)
            items[kept++] = items[i];
    }
    findings->list.count = kept;
}

void findings_find(const struct graph *graph, struct findings *findings)
{
    const struct build *build = graph->build;
    const struct steps *steps = &graph->steps;
    *findings = (struct findings){0};
    if (build->invocations.count == 0 && build->programs.count > 0) {
        struct finding_context context;

        context_open(&context, graph, findings);
        examine(&context);
        context_close(&context);
    }
    for (size_t i = 0; i < build->invocations.count; i++)
        if (build->invocations.items[i].program_count > 0)
            examine_invocation(build, steps, (uint16_t)i, findings);
    sort_by_time_at_stake(findings->list.items, findings->list.count);
    if (build->invocations.count > 0)
        drop_surplus(findings);
}

void findings_free(struct findings *findings)
{
    free(findings->list.items);
    pool_free(&findings->pool);
    *findings = (struct findings){0};
}
