#include "cli/views/summary.h"

#include "cli/views/units.h"
#include "shared/base/text.h"
#include "shared/model/naming.h"

#include <stdlib.h>

#define SEPARATOR " \xc2\xb7 "

enum {
    LONGEST_SHOWN = 3,
    WARNINGS_SHOWN = 4,
};

static int64_t wall_us(const struct program *program)
{
    return program->end_us - program->start_us;
}

static int64_t total_cpu_us(const struct build *build)
{
    int64_t total = 0;

    for (size_t i = 0; i < build->programs.count; i++)
        total += program_cpu_us(&build->programs.items[i]);
    return total;
}

/* Samples can miss a short peak, and the build used at least what its largest program did. */
static int64_t peak_memory_bytes(const struct build *build)
{
    const struct counter_point *peak =
        counter_peak(build_find_counter(build, COUNTER_BUILD_MEMORY));
    int64_t bytes = peak ? (int64_t)peak->value : UNMEASURED;

    for (size_t i = 0; i < build->programs.count; i++)
        bytes = MAX_OF(bytes, build->programs.items[i].max_rss_bytes);
    return bytes;
}

static void add_command(struct buffer *out, const struct build *build)
{
    struct buffer tool = {0};

    naming_add_tool(&tool, &build->programs.items[0]);
    text_add_printable(out, buffer_text(&tool));
    buffer_free(&tool);
    if (build->ending == ENDING_SIGNAL)
        buffer_printf(out, " (signal %d)", build->status);
    else if (build->ending == ENDING_EXIT && build->status != 0)
        buffer_printf(out, " (exit %d)", build->status);
    buffer_add(out, "  ");
}

static void add_totals(struct buffer *out, const struct build *build)
{
    int64_t cpu_us = total_cpu_us(build);
    int64_t peak_bytes = peak_memory_bytes(build);
    int64_t count = 0;

    buffer_printf(out, "%s wall" SEPARATOR "%s CPU", units_duration(build->end_us).text,
                  units_duration(cpu_us).text);
    if (build->end_us > 0) {
        buffer_printf(out, SEPARATOR "%.1f", (double)cpu_us / (double)build->end_us);
        if (build->host.cores > 0)
            buffer_printf(out, " of %.4g", build->host.cores);
        buffer_add(out, " cores busy");
    }
    if (peak_bytes >= 0)
        buffer_printf(out, SEPARATOR "peak memory %s", units_size(peak_bytes).text);
    for (size_t i = 0; i < build->programs.count; i++)
        count += !build->programs.items[i].forked;
    buffer_printf(out, SEPARATOR "%s program%s\n", units_count(count).text, count == 1 ? "" : "s");
}

/* Marks the programs that spent most of their time waiting for children, so that one compilation
 * is not listed as sh, gcc and cc1. */
static bool *find_waiters(const struct build *build)
{
    const struct program *programs = build->programs.items;
    int64_t *children_us = mem_alloc(build->programs.count, sizeof *children_us);
    bool *waits = mem_alloc(build->programs.count, sizeof *waits);

    for (size_t i = build->programs.count; i-- > 0;) {
        size_t first = i; /* in its process */

        waits[i] = children_us[i] > wall_us(&programs[i]) / 2 &&
                   program_cpu_us(&programs[i]) < wall_us(&programs[i]) / 2;
        if (programs[i].in_place && programs[i].parent < i)
            first = programs[i].parent;
        if (programs[first].parent < first && !programs[first].in_place)
            children_us[programs[first].parent] += wall_us(&programs[i]);
    }
    free(children_us);
    return waits;
}

static void add_program(struct buffer *out, const struct program *program)
{
    buffer_printf(out, "%6s  ", units_duration(wall_us(program)).text);
    text_add_printable(out, program->name);
    if (program->max_rss_bytes >= 0)
        buffer_printf(out, " (%s)", units_size(program->max_rss_bytes).text);
    buffer_add_char(out, '\n');
}

static void add_longest(struct buffer *out, const struct build *build)
{
    const struct program *programs = build->programs.items;
    bool *left_out = find_waiters(build);

    for (int rank = 0; rank < LONGEST_SHOWN; rank++) {
        const struct program *longest = NULL;

        for (size_t i = 0; i < build->programs.count; i++)
            if (!left_out[i] && (!longest || wall_us(&programs[i]) > wall_us(longest)) &&
                !naming_is_scheduler(&programs[i]))
                longest = &programs[i];
        if (!longest)
            break;
        left_out[longest - programs] = true;
        buffer_printf(out, "  %-8s", rank == 0 ? "longest" : "");
        add_program(out, longest);
    }
    free(left_out);
}

static void add_warnings(struct buffer *out, const struct build *build)
{
    size_t count = build->warnings.count;

    for (size_t i = 0; i < MIN_OF(count, WARNINGS_SHOWN); i++) {
        buffer_add(out, "  warning: ");
        text_add_printable(out, build->warnings.items[i]);
        buffer_add_char(out, '\n');
    }
    if (count > WARNINGS_SHOWN)
        buffer_printf(out, "  and %zu more in the trace\n", count - WARNINGS_SHOWN);
}

static void add_footer(struct buffer *out, const struct build *build, const char *trace_path)
{
    int64_t cpu_us = total_cpu_us(build);

    buffer_add(out, "  ");
    text_add_printable(out, trace_path ? trace_path : "no trace was written");
    if (!build->complete)
        buffer_add(out, SEPARATOR "incomplete");
    if (build->cpu_attributed >= 0)
        buffer_printf(out, SEPARATOR "%.0f%% of CPU attributed", 100 * build->cpu_attributed);
    if (build->overhead_cpu_us >= 0) {
        buffer_printf(out, SEPARATOR "cost %s CPU", units_duration(build->overhead_cpu_us).text);
        /* A share of next to nothing would only alarm. */
        if (cpu_us >= US_PER_S)
            buffer_printf(out, " (%.1f%%)", 100 * (double)build->overhead_cpu_us / (double)cpu_us);
    }
    buffer_add_char(out, '\n');
}

void summary_print(FILE *out, const struct build *build, const char *trace_path)
{
    struct buffer text = {0};

    buffer_add(&text, "proctrace: ");
    if (build->programs.count > 0)
        add_command(&text, build);
    add_totals(&text, build);
    add_longest(&text, build);
    add_warnings(&text, build);
    add_footer(&text, build, trace_path);
    fputs(buffer_text(&text), out);
    buffer_free(&text);
}
