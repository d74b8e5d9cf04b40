/* What the summary says of the whole build: its ending, its cost, and what the trace may lack. */
#include "shared/assembly/processes.h"
#include "shared/assembly/usage.h"

#include <stdlib.h>

/* A process times one record, its first, and the other costs are taken as multiples of that.
 * `make bench` checks the estimate. */
#define LOADING_COST 2.0
#define FILE_RECORD_COST 0.6

/* The kernel adds a process's time to the root's only if each of its ancestors was reaped. */
static bool counts_for_root(const struct assembly *assembly, uint32_t index)
{
    for (int climbed = 0; index != 0 && climbed < MAX_CLIMB; climbed++) {
        const struct process *process = process_at(assembly, index);
        const struct program *own = process_program(assembly, index);

        if (own && own->ending == ENDING_UNFINISHED)
            return false;
        if (process->parent == NO_PROCESS)
            return true;
        if (!process->reaped && reported_itself(process_program(assembly, process->parent)) &&
            !process_at(assembly, process->parent)->bypasses_libc)
            return false;
        index = process->parent;
    }
    return true;
}

static double attributed_share(const struct assembly *assembly)
{
    const struct program *programs = assembly->build->programs.items;
    int64_t kernel_us = assembly->kernel_cpu_us - usage_cpu_us(assembly->root_before) -
                        usage_cpu_us(assembly->root_children_before);
    double attributed_us = 0;

    if (assembly->kernel_cpu_us < 0)
        return -1;
    for (uint32_t i = 0; i < assembly->processes.count; i++) {
        const struct program *program = process_program(assembly, i);

        if (!program || !counts_for_root(assembly, i))
            continue;
        for (; program; program = program->in_place ? &programs[program->parent] : NULL)
            attributed_us += (double)program_cpu_us(program);
    }
    return kernel_us > 0 ? MIN_OF(attributed_us / (double)kernel_us, 1) : 1;
}

static int by_value(const void *left, const void *right)
{
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

/* The median, because a constructor that lost its core took long without costing more. */
static int64_t probe_cost_us(struct assembly *assembly, size_t program_count)
{
    size_t count = assembly->start_costs_ns.count;

    if (count == 0)
        return 0;
    mem_sort(assembly->start_costs_ns.items, count, sizeof(int64_t), by_value);

    double start_us =
        (double)MIN_OF(assembly->start_costs_ns.items[(count - 1) / 2], NS_PER_S) / 1e3;
    double records = (double)assembly->process_record_count +
                     FILE_RECORD_COST * (double)assembly->file_record_count;
    return (int64_t)(start_us * (records + LOADING_COST * (double)program_count));
}

static void warn_of_gaps(const struct assembly *assembly, size_t silent_count)
{
    struct build *build = assembly->build;

    if (!build->complete)
        build_warn(build,
                   "the end of the build was not seen, so the trace stops at its last record");
    if (silent_count > 0)
        build_warn(build,
                   "%zu program%s did not load the probe (static, 32-bit, sandboxed or another "
                   "user's), so short-lived children may be missing",
                   silent_count, silent_count == 1 ? "" : "s");
    if (assembly->confined_count > 0)
        build_warn(build, "a seccomp filter silenced the probe in %zu process%s",
                   assembly->confined_count, assembly->confined_count == 1 ? "" : "es");
    if (build->counters.count == 0)
        build_warn(build, "no counters were sampled");
}

void totals_fill(struct assembly *assembly)
{
    struct build *build = assembly->build;
    const struct program *root = process_program(assembly, 0);
    size_t probed_count = 0, silent_count = 0;

    for (size_t i = 0; i < build->programs.count; i++) {
        const struct program *program = &build->programs.items[i];
        /* One that was killed as it started had no time to report. */
        bool cut_short = program->ending == ENDING_SIGNAL || program->ending == ENDING_UNFINISHED;

        probed_count += !program->forked && reported_itself(program);
        silent_count +=
            is_known_only_from_others(program) && !(cut_short && program->point_count == 0);
    }
    build->complete = root->ending != ENDING_UNFINISHED;
    build->ending = build->complete ? root->ending : ENDING_UNKNOWN;
    build->status = root->status;
    build->end_us = root->end_us;
    build->stop_request.time_us = MIN_OF(build->stop_request.time_us, build->end_us);
    build->cpu_attributed = build->complete ? attributed_share(assembly) : -1;
    build->overhead_cpu_us = assembly->sampler_us + probe_cost_us(assembly, probed_count);
    warn_of_gaps(assembly, silent_count);
}
