#include "shared/model/build.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void build_init(struct build *build)
{
    *build = (struct build){
        .host = HOST_UNKNOWN,
        .cpu_attributed = -1,
        .overhead_cpu_us = UNMEASURED,
    };
}

/* An invocation has no invocations of its own. */
static void free_members(struct build *build)
{
    for (size_t i = 0; i < build->counters.count; i++)
        free(build->counters.items[i].points.items);
    free(build->counters.items);
    free(build->metadata.items);
    free(build->programs.items);
    free(build->files.items);
    free(build->accesses.items);
    free(build->read_sets.items);
    declared_free(&build->declared);
    free(build->unknown.events.items);
    free(build->unknown.slices.items);
    free(build->profile.modules.items);
    free(build->profile.frames.items);
    free(build->profile.stacks.items);
    free(build->profile.cpu_samples.items);
    free(build->profile.allocations.items);
    free(build->lanes.names.items);
    free(build->lanes.slices.items);
    free(build->warnings.items);
    pool_free(&build->pool);
}

void build_free(struct build *build)
{
    for (size_t i = 0; i < build->invocations.count; i++)
        free_members(&build->invocations.items[i].own);
    free(build->invocations.items);
    free_members(build);
    build_init(build);
}

void build_warn(struct build *build, const char *format, ...)
{
    char text[1024];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);

    const char *warning = pool_intern(&build->pool, text);
    for (size_t i = 0; i < build->warnings.count; i++)
        if (build->warnings.items[i] == warning)
            return;
    *ARRAY_PUSH(&build->warnings) = warning;
}

void build_set_metadata(struct build *build, const char *key, const char *value)
{
    struct metadata_item item = {pool_intern(&build->pool, key), pool_intern(&build->pool, value)};

    for (size_t i = 0; i < build->metadata.count; i++) {
        if (build->metadata.items[i].key == item.key) {
            build->metadata.items[i] = item;
            return;
        }
    }
    *ARRAY_PUSH(&build->metadata) = item;
}

const char *build_find_metadata(const struct build *build, const char *key)
{
    for (size_t i = 0; i < build->metadata.count; i++)
        if (strcmp(build->metadata.items[i].key, key) == 0)
            return build->metadata.items[i].value;
    return NULL;
}

void build_parse_metadata(struct build *build, const char *list)
{
    char *copy = mem_strdup(list);

    for (char *rest = copy, *item; (item = strsep(&rest, ","));) {
        const char *key = strsep(&item, ":");

        if (item)
            build_set_metadata(build, key, item);
    }
    free(copy);
}

uint32_t build_add_file(struct build *build, const char *path)
{
    *ARRAY_PUSH(&build->files) = (struct file){
        .path = path, .modified_ns = UNMEASURED, .size = UNMEASURED, .replaces = NO_FILE};
    return (uint32_t)build->files.count - 1;
}

void build_add_access(struct build *build, struct program *program, struct access access)
{
    if (program->access_count++ == 0)
        program->first_access = (uint32_t)build->accesses.count;
    *ARRAY_PUSH(&build->accesses) = access;
    build->files.items[access.file].is_output = true;
}

uint32_t build_add_reads(struct build *build, const uint32_t *files, uint32_t count,
                         uint32_t miss_count)
{
    for (uint32_t i = 0; i < miss_count; i++)
        build->files.items[files[count + i]].is_absent = true;
    *ARRAY_PUSH(&build->read_sets) = read_set_pack(files, count, miss_count, &build->pool);
    return (uint32_t)build->read_sets.count - 1;
}

void build_add_rule(struct build *build, uint32_t *reads, const uint32_t *files,
                    uint32_t input_count, uint32_t output_count)
{
    if (*reads == NO_READS)
        *reads = build_add_sources(build, NULL, 0);
    build->read_sets.items[*reads].rule = (uint32_t)build->read_sets.count;
    *ARRAY_PUSH(&build->read_sets) = read_set_pack(files, input_count, output_count, &build->pool);
}

uint32_t build_add_sources(struct build *build, const uint32_t *files, uint32_t count)
{
    return build_add_reads(build, files, count, 0);
}

const struct counter *build_find_counter(const struct build *build, const char *name)
{
    for (size_t i = 0; i < build->counters.count; i++)
        if (strcmp(build->counters.items[i].kind.name, name) == 0)
            return &build->counters.items[i];
    return NULL;
}

struct counter *build_add_counter(struct build *build, const struct counter_kind *kind)
{
    struct counter *counter = ARRAY_PUSH(&build->counters);

    counter->kind = (struct counter_kind){
        .name = pool_intern(&build->pool, kind->name),
        .category = pool_intern(&build->pool, kind->category),
        .unit = pool_intern(&build->pool, kind->unit),
        .is_integer = kind->is_integer,
    };
    return counter;
}

void build_take_facts(struct build *build, struct build *source)
{
    build->start_time_ns = source->start_time_ns;
    build->end_us = source->end_us;
    build->host = source->host;
    build->ending = source->ending;
    build->status = source->status;
    build->stop_request = source->stop_request;
    build->has_files = source->has_files;
    build->has_reads = source->has_reads;
    build->complete = source->complete;
    build->is_cut_short = source->is_cut_short;
    build->cpu_attributed = source->cpu_attributed;
    build->overhead_cpu_us = source->overhead_cpu_us;
    build->unknown.metadata = pool_intern(&build->pool, source->unknown.metadata);
    build->unknown.summary = pool_intern(&build->pool, source->unknown.summary);
    for (size_t i = 0; i < source->metadata.count; i++)
        build_set_metadata(build, source->metadata.items[i].key, source->metadata.items[i].value);
    for (size_t i = 0; i < source->warnings.count; i++)
        build_warn(build, "%s", source->warnings.items[i]);
    for (size_t i = 0; i < source->counters.count; i++) {
        struct counter *counter = &source->counters.items[i];

        build_add_counter(build, &counter->kind)->points = counter->points;
        *counter = (struct counter){.kind = counter->kind};
    }
}

const struct build *build_origin(const struct build *build, uint32_t program)
{
    return build->invocations.count > 0
               ? &build->invocations.items[build->programs.items[program].invocation].own
               : build;
}

bool build_failed(const struct build *build)
{
    return build->ending == ENDING_SIGNAL || (build->ending == ENDING_EXIT && build->status != 0);
}

bool build_starts_invocation(const struct build *build, uint32_t program)
{
    return build->invocations.count > 0
               ? build->invocations.items[build->programs.items[program].invocation].root == program
               : program == 0;
}

uint32_t build_host_of(const struct build *build, uint32_t program)
{
    return build->invocations.count > 0
               ? build->invocations.items[build->programs.items[program].invocation].host
               : 0;
}

struct read_set program_reads(const struct build *build, const struct program *program)
{
    return program->reads == NO_READS ? (struct read_set){.rule = NO_READS}
                                      : build->read_sets.items[program->reads];
}

struct read_set program_rule(const struct build *build, const struct program *program)
{
    uint32_t rule = program_reads(build, program).rule;

    return rule == NO_READS ? (struct read_set){0} : build->read_sets.items[rule];
}
