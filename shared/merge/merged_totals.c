#include "shared/merge/merged_totals.h"

#include "shared/merge/invocations.h"
#include "shared/merge/joined_counters.h"
#include "shared/model/bounds.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void count_programs(struct build *build)
{
    for (size_t i = 0; i < build->invocations.count; i++) {
        build->invocations.items[i].root = NO_PROGRAM;
        build->invocations.items[i].program_count = 0;
        build->invocations.items[i].cpu_us = 0;
    }
    for (uint32_t i = 0; i < build->programs.count; i++) {
        const struct program *program = &build->programs.items[i];
        struct invocation *invocation = &build->invocations.items[program->invocation];

        if (invocation->program_count++ == 0)
            invocation->root = i;
        invocation->cpu_us += program_cpu_us(program);
    }
}

static void settle_hosts(struct build *build)
{
    double *cores = mem_alloc(build->invocations.count, sizeof *cores); /* by host */
    struct map host_by_name = {0};
    struct host *whole = &build->host;

    *whole = build->invocations.items[0].own.host;
    for (size_t i = 0; i < build->invocations.count; i++) {
        struct invocation *invocation = &build->invocations.items[i];
        const struct host *host = &invocation->own.host;
        uintptr_t name = (uintptr_t)pool_intern(&build->pool, host->name);

        if (map_get(&host_by_name, name) == MAP_ABSENT)
            map_put(&host_by_name, name, (uint32_t)host_by_name.count);
        invocation->host = map_get(&host_by_name, name);
        cores[invocation->host] = fmax(cores[invocation->host], host->cores);
        whole->memory_bytes = MAX_OF(whole->memory_bytes, host->memory_bytes);
    }
    build->host_count = (uint32_t)host_by_name.count;
    whole->cores = 0;
    for (size_t i = 0; i < build->host_count; i++)
        whole->cores = fmin(whole->cores + cores[i], BOUND_CORES);
    if (build->host_count > 1)
        whole->name[0] = whole->kernel[0] = whole->architecture[0] = '\0';
    map_free(&host_by_name);
    free(cores);
}

static void settle_metadata(struct build *build)
{
    const struct build *first = &build->invocations.items[0].own;

    build->metadata.count = 0;
    for (size_t i = 0; i < first->metadata.count; i++) {
        struct metadata_item item = first->metadata.items[i];
        bool agreed = true;

        for (size_t at = 1; agreed && at < build->invocations.count; at++) {
            const char *value = build_find_metadata(&build->invocations.items[at].own, item.key);

            agreed = value && strcmp(value, item.value) == 0;
        }
        if (agreed)
            build_set_metadata(build, item.key, item.value);
    }
}

static void add_warnings(struct build *to, const struct build *build)
{
    struct buffer name = {0};

    for (size_t i = 0; i < build->invocations.count; i++) {
        const struct invocation *invocation = &build->invocations.items[i];

        for (size_t at = 0; at < invocation->own.warnings.count; at++) {
            buffer_truncate(&name, 0);
            invocation_add_name(&name, build, invocation);
            build_warn(to, "%s: %s", buffer_text(&name), invocation->own.warnings.items[at]);
        }
    }
    buffer_free(&name);
}

static void settle_outcome(struct build *build)
{
    double attributed_us = 0, kernel_us = 0;

    build->ending = ENDING_UNKNOWN;
    build->status = 0;
    build->overhead_cpu_us = UNMEASURED;
    build->complete = build->has_reads = true;
    for (size_t i = 0; i < build->invocations.count; i++) {
        const struct invocation *invocation = &build->invocations.items[i];
        const struct build *own = &invocation->own;

        if (own->ending != ENDING_UNKNOWN && build->status == 0) {
            build->ending = own->ending;
            build->status = own->status;
        }
        if (own->overhead_cpu_us >= 0)
            build->overhead_cpu_us =
                MIN_OF(MAX_OF(build->overhead_cpu_us, 0) + own->overhead_cpu_us, BOUND_TIME_US);
        if (own->cpu_attributed > 0) {
            attributed_us += (double)invocation->cpu_us;
            kernel_us += (double)invocation->cpu_us / own->cpu_attributed;
        }
        build->complete &= own->complete;
        build->has_files |= own->has_files;
        build->has_reads &= own->has_reads || invocation->program_count == 0;
        build->is_cut_short |= own->is_cut_short;
        build->end_us = MAX_OF(build->end_us, invocation_end_us(invocation));
    }
    build->has_reads &= build->has_files;
    build->cpu_attributed = kernel_us > 0 ? attributed_us / kernel_us : -1;
}

void merged_totals_settle(struct build *build)
{
    count_programs(build);
    settle_hosts(build);
    settle_metadata(build);
    settle_outcome(build);
    add_warnings(build, build);
    joined_counters_make(build);
}

void merged_totals_pass_on_warnings(struct build *to, const struct build *build)
{
    struct build of_invocations;

    build_init(&of_invocations);
    add_warnings(&of_invocations, build);
    for (size_t i = 0; i < build->warnings.count; i++) {
        size_t count = of_invocations.warnings.count;

        build_warn(&of_invocations, "%s", build->warnings.items[i]);
        if (of_invocations.warnings.count > count)
            build_warn(to, "%s", build->warnings.items[i]);
    }
    build_free(&of_invocations);
}
