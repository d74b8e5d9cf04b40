#include "shared/model/merge/whole.h"

#include "shared/model/bounds.h"
#include "shared/model/merge/joined_counters.h"
#include "shared/model/merge/parts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void count_programs(struct build *build)
{
    for (size_t i = 0; i < build->parts.count; i++) {
        build->parts.items[i].root = NO_PROGRAM;
        build->parts.items[i].program_count = 0;
        build->parts.items[i].cpu_us = 0;
    }
    for (uint32_t i = 0; i < build->programs.count; i++) {
        const struct program *program = &build->programs.items[i];
        struct part *part = &build->parts.items[program->part];

        if (part->program_count++ == 0)
            part->root = i;
        part->cpu_us += program_cpu_us(program);
    }
}

static void settle_hosts(struct build *build)
{
    double *cores = mem_alloc(build->parts.count, sizeof *cores); /* by host */
    struct map host_by_name = {0};
    struct host *whole = &build->host;

    *whole = build->parts.items[0].own.host;
    for (size_t i = 0; i < build->parts.count; i++) {
        struct part *part = &build->parts.items[i];
        const struct host *host = &part->own.host;
        uintptr_t name = (uintptr_t)pool_intern(&build->pool, host->name);

        if (map_get(&host_by_name, name) == MAP_ABSENT)
            map_put(&host_by_name, name, (uint32_t)host_by_name.count);
        part->host = map_get(&host_by_name, name);
        cores[part->host] = fmax(cores[part->host], host->cores);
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
    const struct build *first = &build->parts.items[0].own;

    build->metadata.count = 0;
    for (size_t i = 0; i < first->metadata.count; i++) {
        struct metadata_item item = first->metadata.items[i];
        bool agreed = true;

        for (size_t at = 1; agreed && at < build->parts.count; at++) {
            const char *value = build_find_metadata(&build->parts.items[at].own, item.key);

            agreed = value && strcmp(value, item.value) == 0;
        }
        if (agreed)
            build_set_metadata(build, item.key, item.value);
    }
}

static void add_warnings(struct build *to, const struct build *build)
{
    struct buffer name = {0};

    for (size_t i = 0; i < build->parts.count; i++) {
        const struct part *part = &build->parts.items[i];

        for (size_t at = 0; at < part->own.warnings.count; at++) {
            buffer_truncate(&name, 0);
            part_add_name(&name, build, part);
            build_warn(to, "%s: %s", buffer_text(&name), part->own.warnings.items[at]);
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
    build->complete = true;
    for (size_t i = 0; i < build->parts.count; i++) {
        const struct part *part = &build->parts.items[i];
        const struct build *own = &part->own;

        if (own->ending != ENDING_UNKNOWN && build->status == 0) {
            build->ending = own->ending;
            build->status = own->status;
        }
        if (own->overhead_cpu_us >= 0)
            build->overhead_cpu_us =
                MIN_OF(MAX_OF(build->overhead_cpu_us, 0) + own->overhead_cpu_us, BOUND_TIME_US);
        if (own->cpu_attributed > 0) {
            attributed_us += (double)part->cpu_us;
            kernel_us += (double)part->cpu_us / own->cpu_attributed;
        }
        build->complete &= own->complete;
        build->has_files |= own->has_files;
        build->end_us = MAX_OF(build->end_us, part_end_us(part));
    }
    build->cpu_attributed = kernel_us > 0 ? attributed_us / kernel_us : -1;
}

void whole_settle(struct build *build)
{
    count_programs(build);
    settle_hosts(build);
    settle_metadata(build);
    settle_outcome(build);
    add_warnings(build, build);
    joined_counters_make(build);
}

void whole_pass_on_warnings(struct build *to, const struct build *build)
{
    struct build of_parts;

    build_init(&of_parts);
    add_warnings(&of_parts, build);
    for (size_t i = 0; i < build->warnings.count; i++) {
        size_t count = of_parts.warnings.count;

        build_warn(&of_parts, "%s", build->warnings.items[i]);
        if (of_parts.warnings.count > count)
            build_warn(to, "%s", build->warnings.items[i]);
    }
    build_free(&of_parts);
}
