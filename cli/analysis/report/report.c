#include "cli/analysis/report/report.h"

#include "shared/model/merge/joined_counters.h"
#include "shared/model/merge/parts.h"
#include "shared/model/naming/naming.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    NOTABLE_GAP_PERCENT = 2
};

struct totals totals_of(const struct build *build)
{
    const struct counter_point *peak =
        counter_peak(build_find_counter(build, COUNTER_BUILD_MEMORY));
    struct totals totals = {
        .wall_us = build->end_us,
        .active_us = parts_active_us(build, ALL_HOSTS, build->end_us),
        .is_merged = build->parts.count > 0,
        .cpu_us = build->programs.count > 0 ? 0 : UNMEASURED,
        .peak_memory_bytes = UNMEASURED,
    };

    if (peak && peak->value >= 0 && peak->value < (double)INT64_MAX) {
        totals.peak_memory_bytes = (int64_t)peak->value;
        totals.peak_memory_at_us = peak->time_us;
        totals.peak_memory_host = joined_counters_fullest_host(build, peak->time_us);
    }
    for (size_t i = 0; i < build->programs.count; i++) {
        const struct program *program = &build->programs.items[i];

        totals.cpu_us += program_cpu_us(program);
        /* Samples can miss a short peak, and the build used at least what its largest program
         * did. A program is usually largest as it ends. */
        if (program->max_rss_bytes > totals.peak_memory_bytes) {
            totals.peak_memory_bytes = program->max_rss_bytes;
            totals.peak_memory_at_us = MAX_OF(program->start_us, program->end_us - 1);
            totals.peak_memory_host = build_host_of(build, (uint32_t)i);
        }
    }
    if (totals.wall_us > 0 && totals.cpu_us > 0)
        totals.parallelism = (double)totals.cpu_us / (double)totals.wall_us;
    return totals;
}

bool totals_have_gaps(const struct totals *totals)
{
    return totals->wall_us - totals->active_us > totals->wall_us / 100 * NOTABLE_GAP_PERCENT;
}

static int compare_tools(const void *left, const void *right)
{
    const struct tool_total *a = left;
    const struct tool_total *b = right;

    return a->cpu_us != b->cpu_us ? COMPARE(b->cpu_us, a->cpu_us) : strcmp(a->name, b->name);
}

static struct tool_total *find_tool(struct report *report, struct map *by_name, const char *name)
{
    const char *interned = pool_intern(&report->pool, name);
    uint32_t index = map_get(by_name, (uintptr_t)interned);

    if (index == MAP_ABSENT) {
        index = (uint32_t)report->tools.count;
        map_put(by_name, (uintptr_t)interned, index);
        *ARRAY_PUSH(&report->tools) =
            (struct tool_total){.name = interned, .max_rss_bytes = UNMEASURED};
    }
    return &report->tools.items[index];
}

/* Each program's time with no child to wait for, and at least its CPU time. */
static double *find_own_times(const struct build *build)
{
    const struct program *programs = build->programs.items;
    double *own_us = mem_alloc(build->programs.count, sizeof *own_us);
    uint32_t *waiters = mem_alloc(build->programs.count, sizeof *waiters);

    for (size_t i = 0; i < build->programs.count; i++) {
        uint32_t parent = programs[i].parent;

        own_us[i] = (double)(programs[i].end_us - programs[i].start_us);
        waiters[i] = parent != NO_PROGRAM && programs[i].in_place ? waiters[parent] : parent;
        if (waiters[i] != NO_PROGRAM)
            own_us[waiters[i]] -= own_us[i];
    }
    for (size_t i = 0; i < build->programs.count; i++)
        own_us[i] = fmax(fmax(own_us[i], (double)program_cpu_us(&programs[i])), 1);
    free(waiters);
    return own_us;
}

/* A step's weighted time is shared among its programs by their own time, so that the assembler
 * gets its part and the driver that waits for it gets next to none. */
static double *weigh_programs(const struct report *report)
{
    const struct steps *steps = &report->steps;
    size_t count = report->build->programs.count;
    double *weights_us = find_own_times(report->build);
    double *sums_us = mem_alloc(steps->count, sizeof *sums_us);

    for (size_t i = 0; i < count; i++)
        if (steps->of_program[i] != NO_STEP)
            sums_us[steps->of_program[i]] += weights_us[i];
    for (size_t i = 0; i < count; i++) {
        uint32_t step = steps->of_program[i];

        weights_us[i] *=
            step == NO_STEP ? 0 : (double)steps->items[step].weighted_us / sums_us[step];
    }
    free(sums_us);
    return weights_us;
}

static void total_tools(struct report *report)
{
    const struct build *build = report->build;
    struct buffer name = {0};
    struct map by_name = {0};
    double *weights_us = weigh_programs(report);

    for (size_t i = 0; i < build->programs.count; i++) {
        const struct program *program = &build->programs.items[i];

        buffer_truncate(&name, 0);
        naming_add_tool(&name, program);

        struct tool_total *tool = find_tool(report, &by_name, buffer_text(&name));
        tool->count += !program->forked;
        tool->cpu_us += program_cpu_us(program);
        tool->max_rss_bytes = MAX_OF(tool->max_rss_bytes, program->max_rss_bytes);
        tool->weighted_us += llround(weights_us[i]);
    }
    mem_sort(report->tools.items, report->tools.count, sizeof *report->tools.items, compare_tools);
    free(weights_us);
    map_free(&by_name);
    buffer_free(&name);
}

static void total_parts(struct report *report)
{
    const struct build *build = report->build;

    report->part_totals = pool_alloc(&report->pool, build->parts.count, sizeof(struct totals));
    for (size_t i = 0; i < build->parts.count; i++) {
        struct part_view view;

        part_view_open(&view, build, i);
        report->part_totals[i] = totals_of(&view.build);
        part_view_close(&view);
    }
}

void report_make(const struct build *build, struct report *report)
{
    *report = (struct report){.build = build, .totals = totals_of(build)};
    steps_find(build, &report->steps);
    graph_infer(build, &report->steps, &report->graph);
    critical_path_find(&report->steps, &report->graph, &report->path);
    findings_find(build, &report->steps, &report->graph, &report->path, &report->findings);
    total_tools(report);
    total_parts(report);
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

void report_free(struct report *report)
{
    for (size_t i = 0; i < PROFILE_MEASURE_COUNT; i++)
        call_tree_free(&report->call_trees[i]);
    free(report->hot_functions.items);
    free(report->allocators.items);
    findings_free(&report->findings);
    critical_path_free(&report->path);
    graph_free(&report->graph);
    steps_free(&report->steps);
    free(report->tools.items);
    pool_free(&report->pool);
}
