#include "cli/answers/totals.h"

#include "cli/answers/holdings.h"
#include "shared/merge/invocations.h"
#include "shared/merge/joined_counters.h"
#include "shared/tools/servers.h"

enum {
    NOTABLE_GAP_PERCENT = 2
};

/* By how much its own peak passed what the samples saw of it. */
static int64_t unseen_bytes(const struct program *program)
{
    int64_t seen_bytes = 0;

    if (program->forked && program->point_count == 0)
        return 0;
    for (uint32_t i = 0; i < program->point_count; i++)
        seen_bytes = MAX_OF(seen_bytes, program->points[i].rss_bytes);
    return program->max_rss_bytes - seen_bytes;
}

static void consider_peak_of(const struct build *build, uint32_t index, struct totals *totals)
{
    const struct program *program = &build->programs.items[index];

    if (program->max_rss_bytes < 0)
        return;

    struct holdings holdings = holdings_at_peak_of(build, index);
    if (holdings.total_bytes > totals->peak_memory_bytes) {
        totals->peak_memory_bytes = holdings.total_bytes;
        /* A program is usually largest as it ends. */
        totals->peak_memory_at_us = MAX_OF(program->start_us, program->end_us - 1);
        totals->peak_memory_host = build_host_of(build, index);
        totals->peak_memory_program = index;
    }
    holdings_free(&holdings);
}

/* Samples can miss a short peak, which the kernel still notes for the program that had it. */
static void consider_unsampled_peaks(const struct build *build, struct totals *totals)
{
    const struct program *programs = build->programs.items;
    uint32_t largest = 0, least_seen = 0;
    int64_t most_unseen_bytes = 0;

    for (uint32_t i = 0; i < build->programs.count; i++) {
        int64_t bytes = unseen_bytes(&programs[i]);

        if (programs[i].max_rss_bytes > programs[largest].max_rss_bytes)
            largest = i;
        if (bytes > most_unseen_bytes) {
            most_unseen_bytes = bytes;
            least_seen = i;
        }
    }
    if (build->programs.count > 0)
        consider_peak_of(build, largest, totals);
    if (most_unseen_bytes > 0 && least_seen != largest)
        consider_peak_of(build, least_seen, totals);
}

struct totals totals_of(const struct build *build)
{
    const struct counter_point *peak =
        counter_peak(build_find_counter(build, COUNTER_BUILD_MEMORY));
    struct totals totals = {
        .wall_us = build->end_us,
        .active_us = invocations_active_us(build, ALL_HOSTS, build->end_us),
        .is_merged = build->invocations.count > 0,
        .is_partial = servers_hide_work(build),
        .cpu_us = build->programs.count > 0 ? 0 : UNMEASURED,
        .peak_memory_bytes = UNMEASURED,
        .peak_memory_program = NO_PROGRAM,
    };

    if (peak && peak->value >= 0 && peak->value < (double)INT64_MAX) {
        totals.peak_memory_bytes = (int64_t)peak->value;
        totals.peak_memory_at_us = peak->time_us;
        totals.peak_memory_host = joined_counters_fullest_host(build, peak->time_us);
    }
    consider_unsampled_peaks(build, &totals);
    for (size_t i = 0; i < build->programs.count; i++)
        totals.cpu_us += program_cpu_us(&build->programs.items[i]);
    if (totals.wall_us > 0 && totals.cpu_us > 0)
        totals.parallelism = (double)totals.cpu_us / (double)totals.wall_us;
    return totals;
}

bool totals_have_gaps(const struct totals *totals)
{
    return totals->wall_us - totals->active_us > totals->wall_us / 100 * NOTABLE_GAP_PERCENT;
}
