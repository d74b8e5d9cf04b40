#include "cli/answers/report/headline.h"

#include "cli/answers/report/curve.h"
#include "cli/support/width.h"
#include "shared/base/ranking.h"
#include "shared/base/text.h"
#include "shared/base/units.h"
#include "shared/merge/invocations.h"
#include "shared/model/counter_names.h"
#include "shared/tools/naming.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_BARS = 48,
    MIN_BARS = 8,
    BARS_MARGIN = 30, /* the label before them and the scale after */
    PATH_STEPS_NAMED = 4,
    MAX_PATH_WIDTH = 160,
    MAX_COMMAND_WIDTH = 32,
    MIN_PERCENT_NAMED = 5,
};

void headline_add_if_room(struct buffer *out, size_t width, const char *format, ...)
{
    size_t size = out->size;
    char text[128];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    buffer_printf(out, "%s%s", size > 0 ? FACT_SEPARATOR : "", text);
    if (width_of(buffer_text(out)) > width)
        buffer_truncate(out, size);
}

void headline_add_invocations(struct buffer *out, const struct build *build)
{
    size_t count = MAX_OF(build->invocations.count, 1);

    buffer_printf(out, "%s invocation%s", units_count((int64_t)count).text, count == 1 ? "" : "s");
    if (build->host_count > 1)
        buffer_printf(out, " on %s hosts", units_count(build->host_count).text);
}

struct amount headline_ending(enum ending ending, int status)
{
    struct amount words = {"unknown"};

    if (ending == ENDING_EXIT || ending == ENDING_SIGNAL)
        snprintf(words.text, sizeof words.text, "%s %d", ending == ENDING_EXIT ? "exit" : "signal",
                 status);
    else if (ending == ENDING_UNFINISHED)
        words = (struct amount){"unfinished"};
    return words;
}

void headline_add_busy_cores(struct buffer *out, const struct report *report)
{
    const struct totals *totals = &report->totals;

    buffer_printf(out, "%.1f",
                  totals->active_us > 0 ? (double)totals->cpu_us / (double)totals->active_us : 0);
    if (report->build->host.cores > 0)
        buffer_printf(out, " of %.4g", report->build->host.cores);
}

static void add_command(struct buffer *out, const struct build *build)
{
    struct buffer command = {0};

    if (build->invocations.count > 0)
        headline_add_invocations(&command, build);
    else
        naming_add_tool(&command, naming_root(build, 0));
    width_add_squeezed(out, buffer_text(&command), MAX_COMMAND_WIDTH);
    buffer_free(&command);
    if (build_failed(build))
        buffer_printf(out, " (%s)", headline_ending(build->ending, build->status).text);
}

static struct curve machine_curve(const struct build *build, const char *name)
{
    return (struct curve){build_find_counter(build, name), build->end_us, .looks_back = true,
                          .build = build};
}

static void add_machine_totals(struct buffer *out, const struct report *report)
{
    const struct build *build = report->build;
    struct curve user = machine_curve(build, COUNTER_CPU_USER);
    struct curve system = machine_curve(build, COUNTER_CPU_SYSTEM);

    buffer_printf(out, "machine  %s sampled", units_duration(report->totals.active_us).text);
    if (!curve_exists(&user) || !curve_exists(&system))
        return;

    double percent = curve_mean(&user) + curve_mean(&system);
    double cores = (double)build->host.machine_cores;
    if (cores > 0)
        buffer_printf(out, FACT_SEPARATOR "%.1f of %.0f cores busy", percent / 100 * cores, cores);
    else
        buffer_printf(out, FACT_SEPARATOR "CPU %.0f%% busy", percent);
}

void headline_add_totals(struct buffer *out, const struct report *report, size_t width)
{
    const struct build *build = report->build;
    const struct totals *totals = &report->totals;

    if (build->programs.count == 0) {
        add_machine_totals(out, report);
        return;
    }
    add_command(out, build);
    buffer_printf(out, "  %s wall", units_duration(totals->wall_us).text);
    if (totals_have_gaps(totals))
        buffer_printf(out, ", %s active", units_duration(totals->active_us).text);
    buffer_printf(out, FACT_SEPARATOR "%s CPU" FACT_SEPARATOR, units_duration(totals->cpu_us).text);
    headline_add_busy_cores(out, report);
    buffer_add(out, build->host.cores == 1 ? " core busy" : " cores busy");
    if (totals->peak_memory_bytes >= 0)
        buffer_printf(out, FACT_SEPARATOR "peak %s%s", units_size(totals->peak_memory_bytes).text,
                      build->host_count > 1 ? " on one host" : "");
    if (totals->is_partial)
        buffer_add(out, FACT_SEPARATOR "partial");
    headline_add_if_room(out, width, "%s step%s",
                         units_count((int64_t)report->graph.steps.count).text,
                         report->graph.steps.count == 1 ? "" : "s");
}

/* One sample has no shape to show. */
static void add_chart(struct buffer *out, const char *label, const struct curve *curve,
                      const char *scale, size_t width)
{
    if (!curve_exists(curve) || curve->counter->points.count < 3)
        return;
    buffer_printf(out, "%-8s", label);
    curve_add_bars(out, curve,
                   MIN_OF(MAX_OF(width, BARS_MARGIN + MIN_BARS) - BARS_MARGIN, MAX_BARS));
    if (width_of(buffer_text(out)) + width_of("  0 to ") + width_of(scale) <= width)
        buffer_printf(out, "  0 to %s", scale);
}

void headline_add_cores(struct buffer *out, const struct report *report, size_t width)
{
    const struct build *build = report->build;
    struct curve curve = {.counter = build_find_counter(build, COUNTER_BUILD_CORES),
                          .end_us = build->end_us,
                          .full = build->host.cores,
                          .build = build};
    struct amount scale = {"100%"};

    if (build->programs.count == 0) {
        curve = machine_curve(build, COUNTER_CPU_IDLE);
        curve.empty = 100;
    } else if (curve_exists(&curve)) {
        if (curve.full <= 0)
            curve.full = counter_peak(curve.counter)->value;
        snprintf(scale.text, sizeof scale.text, "%.4g", curve.full);
    }
    add_chart(out, "cores", &curve, scale.text, width);
}

/* Such a trace seldom says how much memory the machine has, so it shows what was left. */
static void add_free_memory(struct buffer *out, const struct build *build, size_t width)
{
    struct curve curve = {.counter = build_find_counter(build, COUNTER_MEMORY_FREE),
                          .end_us = build->end_us,
                          .build = build};

    if (!curve_exists(&curve))
        return;
    curve.full = counter_peak(curve.counter)->value;
    if (curve.full > 0 && curve.full < (double)INT64_MAX)
        add_chart(out, "free", &curve, units_size((int64_t)curve.full).text, width);
}

void headline_add_memory(struct buffer *out, const struct report *report, size_t width)
{
    const struct build *build = report->build;
    int64_t peak_bytes = report->totals.peak_memory_bytes;
    struct curve curve = {build_find_counter(build, COUNTER_BUILD_MEMORY), build->end_us,
                          .shows_peaks = true, .full = (double)peak_bytes, .build = build};

    if (build->programs.count == 0)
        add_free_memory(out, build, width);
    else if (peak_bytes > 0)
        add_chart(out, "memory", &curve, units_size(peak_bytes).text, width);
}

bool *headline_pick_from_path(const struct report *report, size_t limit, int min_percent)
{
    const struct critical_path *path = &report->graph.path;
    bool *picked = mem_alloc(path->count, sizeof *picked);
    struct ranking longest = {.limit = limit};

    for (size_t i = 0; i < path->count; i++) {
        const struct step *step = &report->graph.steps.items[path->items[i].step];

        picked[i] = path->count <= limit;
        if (!step->wraps_scheduler)
            ranking_offer(&longest, i, step_wall_us(step));
    }
    ranking_finish(&longest);
    for (size_t i = 0; i < longest.top.count; i++)
        if (longest.top.items[i].value >= path->length_us / 100 * min_percent)
            picked[longest.top.items[i].index] = true;
    ranking_free(&longest);
    return picked;
}

static void add_chain(struct buffer *out, const struct report *report, size_t limit)
{
    const struct critical_path *path = &report->graph.path;
    bool *picked = headline_pick_from_path(report, limit, MIN_PERCENT_NAMED);
    bool names_any = memchr(picked, true, path->count) != NULL;

    buffer_printf(out, "critical path %s", units_duration(path->length_us).text);
    if (path->count > limit)
        buffer_printf(out, ", %s %ssteps", units_count((int64_t)path->count).text,
                      names_any ? "" : "short ");
    for (size_t i = 0; i < path->count && names_any; i++) {
        if (!picked[i] && i > 0 && !picked[i - 1])
            continue;
        buffer_add(out, i == 0 ? ": " : " → ");
        text_add_printable(out,
                           picked[i] ? report->graph.steps.items[path->items[i].step].name : "…");
    }
    free(picked);
}

void headline_add_path(struct buffer *out, const struct report *report, size_t width)
{
    struct buffer line = {0};

    width = MIN_OF(width, MAX_PATH_WIDTH);
    for (size_t limit = PATH_STEPS_NAMED; limit > 0 && report->graph.path.count > 0; limit--) {
        buffer_truncate(&line, 0);
        add_chain(&line, report, limit);
        if (width_of(buffer_text(&line)) <= width)
            break;
    }
    width_add_cut(out, buffer_text(&line), width);
    buffer_free(&line);
}

void headline_add_quality(struct buffer *out, const struct report *report, size_t width)
{
    const struct build *build = report->build;
    int64_t cpu_us = report->totals.cpu_us;

    if (!build->complete && build->programs.count > 0)
        headline_add_if_room(out, SIZE_MAX, "incomplete");
    if (build->cpu_attributed >= 0 && !report->totals.is_partial)
        headline_add_if_room(out, width, "%.0f%% of CPU attributed", 100 * build->cpu_attributed);
    if (build->overhead_cpu_us < 0)
        return;
    /* A share of next to nothing would only alarm. */
    if (cpu_us >= US_PER_S)
        headline_add_if_room(out, width, "cost %.1f%%",
                             100 * (double)build->overhead_cpu_us / (double)cpu_us);
    else
        headline_add_if_room(out, width, "cost %s CPU",
                             units_duration(build->overhead_cpu_us).text);
}
