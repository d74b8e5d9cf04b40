/* Checks of what the sampler could read from /proc and the cgroup. */
#include "cli/doctor/checks.h"

#include "shared/base/units.h"
#include "shared/model/counter_names.h"

#include <unistd.h>

#define MEND_PROC "mount a whole /proc in the container or sandbox, without subset=pid"

static bool has_counter(const struct trials *trials, const char *name)
{
    return build_find_counter(&trials->of[TRIAL_LAUNCHER].build, name);
}

void check_polling(const struct trials *trials, struct verdict *verdict)
{
    if (!has_counter(trials, COUNTER_BUILD_MEMORY))
        verdict_broken(verdict,
                       "mount /proc for this pid namespace, as `unshare --mount-proc` or "
                       "`bwrap --proc /proc` does",
                       "/proc is missing or shows other processes, so the build's memory and its "
                       "static programs are not watched");
    else if (access("/proc/1/stat", R_OK) != 0)
        verdict_limited(verdict, "mount /proc without hidepid, or join the group of its gid option",
                        "/proc hides other users' processes, so steps under sudo are not watched");
    verdict_ok(verdict, "watched the build's processes and memory");
}

void check_counters(const struct trials *trials, struct verdict *verdict)
{
    static const struct {
        const char *counter, *file, *content;
    } sources[] = {
        {COUNTER_CPU_USER, "stat", "CPU use"},
        {COUNTER_MEMORY_FREE, "meminfo", "free memory"},
        {COUNTER_BLOCK_IN, "vmstat", "disk traffic"},
        {"loadavg.1min", "loadavg", "load"},
    };
    size_t missing = 0;

    for (size_t i = 0; i < ARRAY_LEN(sources); i++)
        missing += !has_counter(trials, sources[i].counter);
    if (missing == ARRAY_LEN(sources))
        verdict_broken(verdict, MEND_PROC, "/proc gave none of the machine's counters");
    for (size_t i = 0; verdict->health != HEALTH_BROKEN && i < ARRAY_LEN(sources); i++)
        if (!has_counter(trials, sources[i].counter))
            verdict_limited(verdict, MEND_PROC, "/proc/%s did not give the machine's %s",
                            sources[i].file, sources[i].content);
    verdict_ok(verdict, "CPU use, memory, disk traffic and load");
}

void check_pressure(const struct trials *trials, struct verdict *verdict)
{
    if (!has_counter(trials, COUNTER_PRESSURE_CPU_SOME_STALL) ||
        !has_counter(trials, COUNTER_PRESSURE_MEMORY_SOME_STALL) ||
        !has_counter(trials, COUNTER_PRESSURE_IO_SOME_STALL))
        verdict_broken(verdict,
                       "boot Linux 4.20 or later with CONFIG_PSI and psi=1, and leave "
                       "/proc/pressure in sight of the build",
                       "/proc/pressure did not give the time lost waiting for CPU, memory and I/O");
    verdict_ok(verdict, "stalls for CPU, memory and I/O");
}

void check_cgroup(const struct trials *trials, struct verdict *verdict)
{
    const struct host *host = &trials->of[TRIAL_LAUNCHER].build.host;

    if (!has_counter(trials, COUNTER_CGROUP_MEMORY_USED))
        verdict_limited(verdict,
                        "mount /sys/fs/cgroup, which may be read-only, and build in a cgroup that "
                        "has the memory controller",
                        "no cgroup's memory could be read, so a container's limit would be missed");
    verdict_ok(verdict, "the build may use %g core%s and %s", host->cores,
               host->cores == 1 ? "" : "s", units_size(host->memory_bytes).text);
}

void check_oom(const struct trials *trials, struct verdict *verdict)
{
    bool of_cgroup = has_counter(trials, COUNTER_CGROUP_MEMORY_OOM_KILLS);

    if (!of_cgroup && !has_counter(trials, COUNTER_MEMORY_OOM_KILLS))
        verdict_broken(verdict,
                       "use Linux 4.13 or later, with /proc/vmstat or /sys/fs/cgroup in sight of "
                       "the build",
                       "nothing counts OOM kills, so one looks like any other SIGKILL");
    verdict_ok(verdict, "counted for %s", of_cgroup ? "the build's cgroup" : "the whole machine");
}
