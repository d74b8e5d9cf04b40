#include "cli/analysis/findings/findings.h"

#include "cli/analysis/findings/inquiry.h"
#include "shared/model/merge/part_view.h"
#include "shared/model/merge/parts.h"

#include <stdlib.h>
#include <string.h>

enum {
    SHARED_HOST_PERCENT = 25,
    MOST_OF_A_KIND_MERGED = 5,
};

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

static void examine(struct inquiry *inquiry)
{
    /* Causes come before their symptoms, which they mark as explained. */
    find_oom_kill(inquiry);
    find_failed_steps(inquiry);
    for (size_t i = 0; i < inquiry->findings->list.count; i++)
        inquiry->findings->list.items[i].is_failure = true;
    find_repeated_commands(inquiry);
    find_sources_compiled_twice(inquiry);
    /* The schedule of a build that stopped early says little about the whole one. */
    if (!inquiry->failed) {
        find_idle_cores(inquiry);
        find_late_steps(inquiry);
        find_serial_phases(inquiry);
    }
    /* Last, so that a busy machine hides nothing that is wrong with the build itself. */
    find_machine_trouble(inquiry);
}

static bool shares_host(const struct build *build, const struct part *part)
{
    int64_t shared_us = 0;

    for (size_t i = 0; i < build->parts.count; i++)
        shared_us += parts_overlap_us(part, &build->parts.items[i]);
    return shared_us > part->own.end_us / 100 * SHARED_HOST_PERCENT;
}

/* Each invocation is judged alone, against its own machine, so the time between them and the
 * limits of other hosts have no say. */
static void examine_part(const struct build *build, const struct steps *all_steps, uint16_t index,
                         struct findings *findings)
{
    const struct part *part = &build->parts.items[index];
    struct findings own = {0};
    struct buffer name = {0};
    struct part_view view;
    struct steps steps;
    struct graph graph;
    struct inquiry inquiry;

    part_view_open(&view, build, index);
    steps_find(&view.build, &steps);
    graph_infer(&view.build, &steps, &graph);
    inquiry_open(&inquiry, &view.build, &steps, &graph, &own);
    inquiry.whole_us = parts_active_us(build, part->host, build->end_us);
    inquiry.shares_host = shares_host(build, part);
    examine(&inquiry);
    inquiry_close(&inquiry);
    part_add_name(&name, build, part);
    for (size_t i = 0; i < own.list.count; i++) {
        struct finding finding = own.list.items[i];

        finding.part = index;
        finding.message = pool_printf(&findings->pool, "In invocation %u (%s): %s", index + 1U,
                                      buffer_text(&name), finding.message);
        finding.advice = pool_intern(&findings->pool, finding.advice);
        if (finding.step != NO_STEP)
            finding.step = all_steps->of_program[view.origins[steps.items[finding.step].first]];
        *ARRAY_PUSH(&findings->list) = finding;
    }
    buffer_free(&name);
    findings_free(&own);
    graph_free(&graph);
    steps_free(&steps);
    part_view_close(&view);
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

void findings_find(const struct build *build, const struct steps *steps, const struct graph *graph,
                   struct findings *findings)
{
    *findings = (struct findings){0};
    if (build->parts.count == 0 && build->programs.count > 0) {
        struct inquiry inquiry;

        inquiry_open(&inquiry, build, steps, graph, findings);
        examine(&inquiry);
        inquiry_close(&inquiry);
    }
    for (size_t i = 0; i < build->parts.count; i++)
        if (build->parts.items[i].program_count > 0)
            examine_part(build, steps, (uint16_t)i, findings);
    sort_by_time_at_stake(findings->list.items, findings->list.count);
    if (build->parts.count > 0)
        drop_surplus(findings);
}

void findings_free(struct findings *findings)
{
    free(findings->list.items);
    pool_free(&findings->pool);
    *findings = (struct findings){0};
}
