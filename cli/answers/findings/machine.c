/* Is it the build or the machine? The machine's counters include everything else that ran, so each
 * finding also needs the build's own steps to have been held up. */
#include "cli/answers/findings/delays.h"
#include "cli/answers/machine_load.h"
#include "shared/model/counter_names.h"

#include <math.h>

enum {
    SHARED_PERCENT = 20, /* for what every build meets a little of: disks and neighbours */
    THROTTLED_PERIODS_PERCENT = 25,
    JOBS_PER_CORE = 6,
};

/* Neighbours come and go, and say nothing about a build that is over in a moment. */
#define LASTING_US US_PER_S

static double cores_used(const struct finding_context *context)
{
    return (double)context->cpu_us / (double)MAX_OF(context->build->end_us, 1);
}

static bool find_throttling(struct finding_context *context, const struct delays *delays)
{
    const struct counter *quotas = build_find_counter(context->build, COUNTER_CGROUP_CPU_QUOTA);
    double quota = counter_at(quotas, context->build->end_us, 0);
    double periods = machine_load_mean(context->build, COUNTER_CGROUP_CPU_THROTTLED, 100);
    int64_t stopped_us = share_of_wall_us(
        context, machine_load_mean(context->build, COUNTER_CGROUP_CPU_THROTTLED_TIME, 100));
    /* Not every kernel counts throttling as time in the run queue. */
    const struct delay *delay =
        cores_used(context) >= quota * periods / 200 ? &delays->off_cpu : &delays->queued;
    int64_t lost_us = MIN_OF(stopped_us, delay->total_us);

    if (quota <= 0 || periods < THROTTLED_PERIODS_PERCENT ||
        !context_matters(context, lost_us, HELD_UP_PERCENT))
        return false;

    const char *cause = pool_printf(
        &context->findings->pool,
        "The CPU quota of %.3g cores throttled the build in %.0f%% of periods.", quota, periods);
    delays_add_finding(context, "cpu_throttled", cause, delay, lost_us)->advice =
        "Raise the CPU limit (docker --cpus, Kubernetes limits.cpu, systemd CPUQuota). More jobs "
        "will not help.";
    return true;
}

static void find_io_stalls(struct finding_context *context, const struct delays *delays)
{
    double stalled = build_find_counter(context->build, COUNTER_PRESSURE_IO_SOME_STALL)
                         ? machine_load_mean(context->build, COUNTER_PRESSURE_IO_SOME_STALL, 100)
                         : machine_load_mean(context->build, COUNTER_CPU_WAIT_IO, 100) *
                               (double)MAX_OF(context->build->host.machine_cores, 1);
    int64_t lost_us = MIN_OF(share_of_wall_us(context, stalled), delays->on_disk.total_us);

    if (!context_matters(context, lost_us, SHARED_PERCENT))
        return;

    const char *cause = pool_printf(&context->findings->pool,
                                    "Steps waited for storage, reading %s and writing %s.",
                                    units_size((int64_t)MIN_OF(delays->read_bytes, 1e18)).text,
                                    units_size((int64_t)MIN_OF(delays->write_bytes, 1e18)).text);
    delays_add_finding(context, "io_bound", cause, &delays->on_disk, lost_us)->advice =
        delays->read_bytes > delays->write_bytes
            ? "The files were not in the page cache. Compare with a second run, or keep sources "
              "and tools on a faster local disk."
            : "Put the build folder and TMPDIR on a faster disk or tmpfs, or write and sync less.";
}

static void find_steal(struct finding_context *context, const struct delays *delays)
{
    double stolen = machine_load_mean(context->build, COUNTER_CPU_STOLEN, 100);
    double share = stolen / MAX_OF(stolen + machine_load_percent(context->build), 1);
    int64_t lost_us = (int64_t)(share * (double)(delays->running_us + delays->queued.total_us));

    if (lost_us < LASTING_US || !context_matters(context, lost_us, HELD_UP_PERCENT))
        return;
    context_add(context, "cpu_stolen", NO_STEP, lost_us,
                "The hypervisor withheld %.0f%% of the CPU time that this machine asked for, "
                "which cost about %s.",
                100 * share, units_duration(lost_us).text)
        ->advice = "Use a machine with dedicated cores, or check whether a burstable one has run "
                   "out of CPU credits.";
}

static void find_other_load(struct finding_context *context, const struct delays *delays)
{
    const struct build *build = context->build;
    double machine_cores = (double)build->host.machine_cores;
    double others =
        machine_load_percent(context->build) / 100 * machine_cores - cores_used(context);

    /* CPU time that the trace missed would look like someone else's. */
    if (build->host.cores <= 0 || machine_cores <= 0 || others < machine_cores / 4 ||
        machine_load_hides_build(build))
        return;

    /* Steps that queue behind each other would do so on an empty machine too. */
    int64_t unused_us =
        share_of_wall_us(context, 100 * MAX_OF(1 - cores_used(context) / build->host.cores, 0));
    int64_t lost_us = MIN_OF(delays->queued.total_us, unused_us);
    if (lost_us < LASTING_US || !context_matters(context, lost_us, SHARED_PERCENT))
        return;

    const char *cause = pool_printf(&context->findings->pool,
                                    "Programs outside the build used %.1f of the %.0f cores.",
                                    others, machine_cores);
    delays_add_finding(context, "other_load", cause, &delays->queued, lost_us)->advice =
        "Build on a quieter machine. Compare this run with others by CPU time, not wall time.";
}

static void find_too_many_jobs(struct finding_context *context, const struct delays *delays)
{
    double cores = ceil(context->build->host.cores);
    double runnable = delays->runnable_us / (double)MAX_OF(context->build->end_us, 1);

    if (cores <= 0 || context->build->end_us < LASTING_US ||
        MIN_OF(runnable, context->occupancy.most_running) < JOBS_PER_CORE * cores)
        return;
    context_add(context, "too_many_jobs", NO_STEP, UNMEASURED,
                "On average %.0f steps competed for %.3g cores, and up to %u ran at once.",
                runnable, context->build->host.cores, context->occupancy.most_running)
        ->advice =
        pool_printf(&context->findings->pool,
                    "Try -j%.0f: it should be as fast, and hold less memory.", cores + 1);
}

void find_machine_trouble(struct finding_context *context)
{
    struct delays delays = delays_measure(context);
    bool throttled = find_throttling(context, &delays);

    /* Throttling can look like blocking, and paging is I/O too. */
    if (!find_memory_stalls(context, &delays) && !throttled)
        find_io_stalls(context, &delays);
    if (!throttled && !context->shares_host)
        find_other_load(context, &delays);
    find_steal(context, &delays);
    if (!context->out_of_memory)
        find_too_many_jobs(context, &delays);
}
