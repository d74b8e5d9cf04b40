#include "shared/model/merge.h"

#include "shared/model/bounds.h"
#include "shared/model/order.h"
#include "shared/model/profile_edit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define OWN_COUNTER_PREFIX "build."

static int compare_starts(const void *left, const void *right)
{
    const struct build *a = left, *b = right;

    /* Those that do not know their start go last, and are placed at the beginning. */
    return COMPARE((uint64_t)a->start_time_ns - 1, (uint64_t)b->start_time_ns - 1);
}

static int64_t offset_us(const struct build *merged, const struct build *part)
{
    return MAX_OF(part->start_time_ns - merged->start_time_ns, 0) / NS_PER_US;
}

static void copy_program(struct build *merged, struct program program, uint32_t first,
                         int64_t shift_us)
{
    struct pool *pool = &merged->pool;
    size_t file_count = (size_t)program.output_count + program.input_count;
    const char **files = pool_alloc(pool, file_count, sizeof *files);
    struct usage_point *points = pool_alloc(pool, program.point_count, sizeof *points);

    for (size_t i = 0; i < file_count; i++)
        files[i] = pool_intern(pool, program.files[i]);
    for (size_t i = 0; i < program.point_count; i++) {
        points[i] = program.points[i];
        points[i].time_us += shift_us;
    }
    program.files = files;
    program.points = points;
    program.name = pool_intern(pool, program.name);
    program.exe = pool_intern(pool, program.exe);
    program.cwd = pool_intern(pool, program.cwd);
    program.argv = pool_copy(pool, program.argv, program_argv_size(&program));
    program.start_us += shift_us;
    program.end_us += shift_us;
    if (program.parent != NO_PROGRAM)
        program.parent += first;
    *ARRAY_PUSH(&merged->programs) = program;
}

static bool is_summed(const struct counter *counter)
{
    return strncmp(counter->kind.name, OWN_COUNTER_PREFIX, strlen(OWN_COUNTER_PREFIX)) == 0;
}

static struct counter *counter_for(struct build *merged, const struct build *part,
                                   const struct counter *counter)
{
    struct counter_kind kind = counter->kind;

    if (!is_summed(counter) && *part->host.name && strcmp(part->host.name, merged->host.name) != 0)
        kind.name = pool_printf(&merged->pool, "%s@%s", kind.name, part->host.name);

    const struct counter *known = build_find_counter(merged, kind.name);
    return known ? &merged->counters.items[known - merged->counters.items]
                 : build_add_counter(merged, &kind);
}

/* A counter that is to be summed gets changes in place of values, until sum_changes. */
static void copy_counter(struct build *merged, const struct build *part,
                         const struct counter *counter)
{
    struct counter *copy = counter_for(merged, part, counter);
    int64_t shift_us = offset_us(merged, part);
    bool summed = is_summed(counter);
    double before = 0;

    copy->kind.is_integer &= counter->kind.is_integer;
    for (size_t i = 0; i < counter->points.count; i++) {
        struct counter_point point = counter->points.items[i];

        *ARRAY_PUSH(&copy->points) =
            (struct counter_point){point.time_us + shift_us, point.value - before};
        before = summed ? point.value : 0;
    }
    if (summed)
        *ARRAY_PUSH(&copy->points) = (struct counter_point){part->end_us + shift_us + 1, -before};
}

static void sum_changes(struct counter *counter, int64_t end_us)
{
    struct counter_point *points = counter->points.items;
    size_t kept = 0;
    double sum = 0;

    order_points(counter);
    for (size_t i = 0; i < counter->points.count && points[i].time_us <= end_us; i++) {
        kept -= kept > 0 && points[kept - 1].time_us == points[i].time_us;
        sum += points[i].value;
        /* The running sum leaves rounding errors behind when all is idle. */
        points[kept++] = (struct counter_point){points[i].time_us,
                                                sum < 1e-9 ? 0 : fmin(sum, BOUND_COUNTER_VALUE)};
    }
    counter->points.count = kept;
}

static void merge_hosts(struct build *merged, const struct build *parts, size_t count)
{
    struct host *host = &merged->host;

    *host = parts[0].host;
    for (size_t i = 1; i < count; i++) {
        const struct host *other = &parts[i].host;
        bool is_new = *other->name && *host->name;

        if (!*host->name && *other->name)
            *host = *other;
        for (size_t before = 0; before < i; before++)
            is_new &= strcmp(parts[before].host.name, other->name) != 0;
        if (is_new && host->cores > 0)
            host->cores = fmin(host->cores + other->cores, BOUND_CORES);
        if (is_new && host->memory_bytes > 0 && other->memory_bytes > 0)
            host->memory_bytes = MIN_OF(host->memory_bytes + other->memory_bytes, BOUND_BYTES);
    }
}

static void merge_notes(struct build *merged, const struct build *part)
{
    for (size_t i = 0; i < part->warnings.count; i++)
        build_warn(merged, "%s", part->warnings.items[i]);
    for (size_t i = 0; i < part->metadata.count; i++)
        build_set_metadata(merged, part->metadata.items[i].key, part->metadata.items[i].value);
    if (part->ending != ENDING_UNKNOWN && merged->status == 0) {
        merged->ending = part->ending;
        merged->status = part->status;
    }
    if (part->overhead_cpu_us >= 0)
        merged->overhead_cpu_us =
            MIN_OF(MAX_OF(merged->overhead_cpu_us, 0) + part->overhead_cpu_us, BOUND_TIME_US);
    merged->complete &= part->complete;
    merged->has_files |= part->has_files;
}

static double attributed_share(const struct build *parts, size_t count)
{
    double attributed_us = 0, kernel_us = 0;

    for (const struct build *part = parts; part < parts + count; part++) {
        for (size_t i = 0; part->cpu_attributed > 0 && i < part->programs.count; i++) {
            double cpu_us = (double)program_cpu_us(&part->programs.items[i]);

            attributed_us += cpu_us;
            kernel_us += cpu_us / part->cpu_attributed;
        }
    }
    return kernel_us > 0 ? attributed_us / kernel_us : -1;
}

/* A root is found again after sorting by its `argv`, of which each program has its own copy. */
static void merge_programs(struct build *merged, struct build *parts, size_t count)
{
    const char **names = mem_alloc(count, sizeof *names);
    struct map part_by_root = {0};
    struct profile_index index = {0};

    for (uint32_t i = 0; i < count; i++) {
        uint32_t first = (uint32_t)merged->programs.count;

        names[i] = pool_intern(&merged->pool, parts[i].host.name);
        for (size_t at = 0; at < parts[i].programs.count; at++) {
            copy_program(merged, parts[i].programs.items[at], first, offset_us(merged, &parts[i]));
            if (parts[i].programs.items[at].parent == NO_PROGRAM)
                map_put(&part_by_root, (uintptr_t)merged->programs.items[first + at].argv, i);
        }
        profile_append(merged, &index, &parts[i].profile, first, offset_us(merged, &parts[i]));
        build_free(&parts[i]);
    }
    profile_index_free(&index);
    order_programs(merged);
    profile_order(&merged->profile);

    struct root_host *hosts = pool_alloc(&merged->pool, part_by_root.count, sizeof *hosts);
    for (uint32_t i = 0; i < merged->programs.count; i++)
        if (merged->programs.items[i].parent == NO_PROGRAM)
            hosts[merged->root_host_count++] = (struct root_host){
                names[map_get(&part_by_root, (uintptr_t)merged->programs.items[i].argv)], i};
    merged->root_hosts = hosts;
    map_free(&part_by_root);
    free(names);
}

bool merge_builds(struct build *parts, size_t count, struct build *merged, struct error *err)
{
    size_t program_count = 0;

    mem_sort(parts, count, sizeof *parts, compare_starts);
    merged->start_time_ns = parts[0].start_time_ns;
    merged->complete = true;
    merged->cpu_attributed = attributed_share(parts, count);
    merge_hosts(merged, parts, count);
    for (const struct build *part = parts; part < parts + count; part++) {
        merged->end_us = MAX_OF(merged->end_us, offset_us(merged, part) + part->end_us);
        program_count += part->programs.count;
        merge_notes(merged, part);
        for (size_t i = 0; i < part->counters.count; i++)
            copy_counter(merged, part, &part->counters.items[i]);
    }
    if (merged->end_us > BOUND_TIME_US)
        return error_set(err, "the traces are further apart than the limit of 8.9 years");
    if (program_count > BOUND_PROGRAMS)
        return error_set(err, "the traces are over the limit of 10,000,000 programs");
    for (size_t i = 0; i < merged->counters.count; i++) {
        if (is_summed(&merged->counters.items[i]))
            sum_changes(&merged->counters.items[i], merged->end_us);
        order_counter(&merged->counters.items[i]);
    }
    merge_programs(merged, parts, count);
    return bounds_check_totals(merged, err);
}
