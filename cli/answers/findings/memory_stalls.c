/* Time lost for want of memory: to throttling at memory.high, to reclaim, or to swap. */
#include "cli/answers/findings/delays.h"
#include "cli/answers/findings/memory_room.h"
#include "cli/answers/machine_load.h"
#include "shared/model/counter_names.h"

#define PAGING_BYTES (16 * MIB)
/* The kernel counts a process that passes memory.high, and then puts it to sleep for up to this. */
#define LONGEST_PENALTY_US (2 * US_PER_S)

/* The machine's stalls include those of neighbours at their own limits. */
static const char *memory_stall_counter(const struct build *build)
{
    return build_find_counter(build, COUNTER_CGROUP_MEMORY_STALL)
               ? COUNTER_CGROUP_MEMORY_STALL
               : COUNTER_PRESSURE_MEMORY_SOME_STALL;
}

/* The time stalled between samples in which memory.high was passed. Page cache passes it all the
 * time at no cost, so where stalls are not counted the build's programs must have filled it. */
static int64_t time_over_high_us(const struct build *build)
{
    const struct counter *events = build_find_counter(build, COUNTER_CGROUP_MEMORY_HIGH_EVENTS);
    const struct counter *highs = build_find_counter(build, COUNTER_CGROUP_MEMORY_HIGH);
    const struct counter *stalls = build_find_counter(build, COUNTER_CGROUP_MEMORY_STALL);
    const struct counter *held = build_find_counter(build, COUNTER_BUILD_MEMORY);
    const struct counter *gaps = stalls ? stalls : events;
    int64_t before_us = 0;
    double total_us = 0;

    if (!events || events->points.count == 0)
        return 0;

    double first = events->points.items[0].value;
    for (size_t i = 0; i < gaps->points.count; i++) {
        const struct counter_point *point = &gaps->points.items[i];
        double earlier = counter_at(events, before_us - LONGEST_PENALTY_US, first);
        bool is_filled =
            counter_at(held, before_us, 0) >= 0.9 * counter_at(highs, point->time_us, 0);
        double percent = stalls ? MAX_OF(MIN_OF(point->value, 100), 0) : is_filled ? 100 : 0;

        if (counter_at(events, point->time_us, 0) > earlier)
            total_us += percent / 100 * (double)(point->time_us - before_us);
        before_us = point->time_us;
    }
    return (int64_t)MIN_OF(total_us, (double)build->end_us);
}

static const char *advise_on_high(struct finding_context *context, int64_t high_bytes)
{
    static const char raise[] = "memory.high (systemd's MemoryHigh, or the memory request and "
                                "limit under Kubernetes' MemoryQoS)";
    struct pool *pool = &context->findings->pool;
    int64_t largest_bytes = 0;

    for (size_t i = 0; i < context->steps->count; i++)
        largest_bytes = MAX_OF(largest_bytes, context->steps->items[i].max_rss_bytes);

    uint32_t jobs = room_jobs_that_fit(high_bytes, largest_bytes);
    if (jobs >= context->occupancy.most_running)
        return pool_printf(pool,
                           "The build's steps fit in it. Look at what else uses the memory, such "
                           "as files in tmpfs or other processes, or raise %s.",
                           raise);
    if (jobs == 0)
        return pool_printf(pool, "One step alone needs %s. Raise %s.",
                           units_size(largest_bytes).text, raise);
    return pool_printf(pool, "The largest step needs %s. Try -j%u, or raise %s.",
                       units_size(largest_bytes).text, jobs, raise);
}

static bool find_memory_throttling(struct finding_context *context, const struct delays *delays)
{
    const struct counter *highs = build_find_counter(context->build, COUNTER_CGROUP_MEMORY_HIGH);
    double high = counter_at(highs, context->build->end_us, 0);
    int64_t lost_us = MIN_OF(time_over_high_us(context->build), delays->blocked.total_us);

    if (high <= 0 || !context_matters(context, lost_us, HELD_UP_PERCENT))
        return false;

    int64_t high_bytes = (int64_t)MIN_OF(high, 1e18);
    const char *cause = pool_printf(
        &context->findings->pool,
        "Memory use passed the cgroup's memory.high of %s, so the kernel throttled the build.",
        units_size(high_bytes).text);
    delays_add_finding(context, "memory_pressure", cause, &delays->blocked, lost_us)->advice =
        advise_on_high(context, high_bytes);
    return true;
}

/* Whether neither the machine nor the limit in the trace ever came near to being full. */
static bool had_memory_to_spare(const struct build *build)
{
    const struct counter *available = build_find_counter(build, COUNTER_MEMORY_AVAILABLE);
    const struct counter_point *limit =
        counter_peak(build_find_counter(build, COUNTER_CGROUP_MEMORY_LIMIT));
    const struct counter_point *used =
        counter_peak(build_find_counter(build, COUNTER_CGROUP_MEMORY_USED));

    for (size_t i = 0; available && i < available->points.count; i++)
        if (available->points.items[i].value < (double)build->host.machine_memory_bytes / 4)
            return false;
    return available && used && (!limit || used->value < 0.9 * limit->value);
}

/* A container cannot see the cgroups above its own, but it does stall at their limits. */
static bool find_hidden_throttling(struct finding_context *context, const struct delays *delays)
{
    int64_t stalled_us = share_of_wall_us(
        context, machine_load_mean(context->build, COUNTER_CGROUP_MEMORY_STALL, 100));
    int64_t lost_us = MIN_OF(stalled_us, delays->blocked.total_us);

    if (!context_matters(context, lost_us, HELD_UP_PERCENT) || delays->read_bytes >= PAGING_BYTES ||
        !had_memory_to_spare(context->build))
        return false;
    delays_add_finding(
        context, "memory_pressure",
        "Steps stalled for memory while the machine had plenty, probably at a limit that "
        "is not in the trace.",
        &delays->blocked, lost_us)
        ->advice = "Look at memory.high and memory.max on the cgroups above the build's own, such "
                   "as its pod or slice. Raise the one that is reached, or run fewer jobs.";
    return true;
}

static bool find_memory_pressure(struct finding_context *context, const struct delays *delays)
{
    const struct build *build = context->build;
    const struct counter_point *peak =
        counter_peak(build_find_counter(build, COUNTER_BUILD_MEMORY));
    double swapped_bytes = machine_load_mean(context->build, COUNTER_SWAP_IN, 1024.0 * GIB) *
                           (double)build->end_us / US_PER_S;
    double stalled = machine_load_mean(context->build, memory_stall_counter(build), 100);
    bool swapped = swapped_bytes >= PAGING_BYTES;
    bool is_large =
        peak && build->host.memory_bytes > 0 && peak->value >= (double)build->host.memory_bytes / 2;

    /* Without stall times, count the time in which pages came in at a MiB a second or more. */
    if (swapped && !build_find_counter(build, memory_stall_counter(build)))
        stalled = 100 * machine_load_mean(context->build, COUNTER_SWAP_IN, MIB) / MIB;

    int64_t lost_us = MIN_OF(share_of_wall_us(context, stalled), delays->blocked.total_us);
    if (!context_matters(context, lost_us, HELD_UP_PERCENT) ||
        (!is_large && delays->read_bytes < PAGING_BYTES))
        return false;
    if (context->out_of_memory)
        return true;

    struct pool *pool = &context->findings->pool;
    const char *cause = swapped
                            ? pool_printf(pool, "Memory ran short, and %s came back from swap.",
                                          units_size((int64_t)MIN_OF(swapped_bytes, 1e18)).text)
                            : "Memory ran short, and steps stalled while the kernel reclaimed it.";
    delays_add_finding(context, "memory_pressure", cause, &delays->blocked, lost_us)->advice =
        is_large ? pool_printf(pool,
                               "Run fewer jobs, or add memory. proctrace whatif --memory %lldM "
                               "finds the -j that fits.",
                               (long long)(build->host.memory_bytes / MIB))
                 : "The build's programs held under half of the memory. Look at what else uses "
                   "it, such as files in tmpfs, or add more.";
    return true;
}

bool find_memory_stalls(struct finding_context *context, const struct delays *delays)
{
    return find_memory_throttling(context, delays) ||
           (!context->out_of_memory && find_hidden_throttling(context, delays)) ||
           find_memory_pressure(context, delays);
}
