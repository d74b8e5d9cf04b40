/* The records of the stacks library, which make the build's profile. */
#include "shared/assembly/allocations.h"
#include "shared/assembly/processes.h"
#include "shared/base/path.h"
#include "shared/journal/stack_record.h"

#include <stdlib.h>

enum {
    MAX_NAMED_PROGRAMS = 8
};

static void apply_profiling(struct assembly *assembly, uint32_t image, struct record *record)
{
    struct profile *profile = &assembly->build->profile;
    struct record_profiling body;

    record_read_body(record, &body, sizeof body);
    profile->cpu_period_ns = MAX_OF(profile->cpu_period_ns, assembly_bounded(body.cpu_period_ns));
    profile->heap_period_bytes =
        MAX_OF(profile->heap_period_bytes, assembly_bounded(body.heap_period_bytes));
    image_at(assembly, image)->own_allocator = body.own_allocator && body.heap_period_bytes > 0;
}

static void apply_cpu_sample(struct assembly *assembly, uint32_t image, struct record *record)
{
    struct profile *profile = &assembly->build->profile;
    struct record_cpu_sample body;

    record_read_body(record, &body, sizeof body);

    int64_t cpu_ns = assembly_bounded(body.cpu_ns);
    if (!stacks_add_to_total(&assembly->stacks.total_cpu_ns, cpu_ns))
        return;

    uint32_t stack = stacks_take(assembly, image, record);
    uint64_t key = (uint64_t)image << 32 | stack;
    uint32_t sample = map_get(&assembly->stacks.sample_by_stack, key);
    if (sample == MAP_ABSENT) {
        sample = (uint32_t)profile->cpu_samples.count;
        map_put(&assembly->stacks.sample_by_stack, key, sample);
        *ARRAY_PUSH(&profile->cpu_samples) = (struct cpu_sample){.program = image, .stack = stack};
    }
    profile->cpu_samples.items[sample].count++;
    profile->cpu_samples.items[sample].cpu_ns += cpu_ns;
}

void stack_records_apply(struct assembly *assembly, struct record *record)
{
    static void (*const handlers[])(struct assembly *, uint32_t, struct record *) = {
        [RECORD_PROFILING] = apply_profiling,         [RECORD_MODULE] = stacks_apply_module,
        [RECORD_CPU_SAMPLE] = apply_cpu_sample,       [RECORD_ALLOCATION] = allocations_apply_made,
        [RECORD_RELEASE] = allocations_apply_release,
    };
    uint16_t type = record->header.type;

    /* The root itself runs on for a little after its last word. */
    if (processes_root_ended(assembly) &&
        !processes_same(assembly, record->header.origin.self, assembly->root))
        return;
    if (type < ARRAY_LEN(handlers) && handlers[type])
        handlers[type](assembly, images_find_author(assembly, record), record);
    else
        images_follow(assembly, record);
}

static void warn_of_own_allocators(struct assembly *assembly, const uint32_t *owners)
{
    struct build *build = assembly->build;
    struct buffer names = {0};
    struct map named = {0};

    for (uint32_t i = 0; i < assembly->stacks.images.list.count; i++) {
        if (!image_at(assembly, i)->own_allocator || owners[i] == NO_PROGRAM)
            continue;

        const char *exe = build->programs.items[owners[i]].exe;
        const char *name = exe ? pool_intern(&build->pool, path_base(exe)) : "";
        if (!*name || map_get(&named, (uintptr_t)name) != MAP_ABSENT)
            continue;
        if (named.count < MAX_NAMED_PROGRAMS)
            buffer_printf(&names, "%s%s", named.count > 0 ? ", " : "", name);
        map_put(&named, (uintptr_t)name, 0);
    }
    if (named.count > MAX_NAMED_PROGRAMS)
        buffer_printf(&names, " and %zu more", named.count - MAX_NAMED_PROGRAMS);
    if (named.count > 0)
        build_warn(build,
                   "the heap profile has the mappings, but may miss other allocations, of "
                   "programs that bring their own allocator: %s",
                   names.data);
    buffer_free(&names);
    map_free(&named);
}

void stack_records_store(struct assembly *assembly)
{
    struct build *build = assembly->build;
    size_t count = assembly->stacks.images.list.count;
    uint32_t *owners = mem_alloc(count, sizeof *owners);

    for (uint32_t i = 0; i < count; i++)
        owners[i] = image_owner(assembly, image_at(assembly, i));
    allocations_settle(assembly);
    profile_move_programs(&build->profile, owners);
    warn_of_own_allocators(assembly, owners);
    free(owners);
    if (assembly->stacks.wanted && count == 0)
        build_warn(build, "no program was profiled: none matched --profile-only within any "
                          "--profile-duration, or all were of a kind that cannot be sampled");
    if (build->profile.cpu_period_ns > 0 && build->profile.cpu_samples.count == 0)
        build_warn(build, "the CPU profile is empty: no profiled program ran long enough");
    if (build->profile.heap_period_bytes > 0 && build->profile.allocations.count == 0)
        build_warn(build, "the heap profile is empty: no profiled program allocated enough");
}
