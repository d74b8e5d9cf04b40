#include "shared/assembly/stacks.h"

#include "shared/assembly/processes.h"
#include "shared/base/hash.h"
#include "shared/base/path.h"
#include "shared/journal/stack_record.h"
#include "shared/model/bounds.h"

#include <stdlib.h>
#include <string.h>

#define SMALLEST_PAGE UINT64_C(4096)

enum {
    MAX_NAMED_PROGRAMS = 8
};

static struct image *image_of(const struct assembly *assembly, uint32_t image)
{
    return &assembly->stacks.images.list.items[image];
}

static int64_t bounded_size(uint64_t size)
{
    return (int64_t)MIN_OF(size, (uint64_t)ASSEMBLY_MAX_VALUE);
}

static uint64_t end_of(uint64_t start, uint64_t size)
{
    return start + MIN_OF(size, UINT64_MAX - start);
}

static void apply_profiling(struct assembly *assembly, uint32_t image, struct record *record)
{
    struct profile *profile = &assembly->build->profile;
    struct record_profiling body;

    record_read_body(record, &body, sizeof body);
    profile->cpu_period_ns = MAX_OF(profile->cpu_period_ns, assembly_bounded(body.cpu_period_ns));
    profile->heap_period_bytes =
        MAX_OF(profile->heap_period_bytes, assembly_bounded(body.heap_period_bytes));
    image_of(assembly, image)->own_allocator = body.own_allocator && body.heap_period_bytes > 0;
}

static void apply_module(struct assembly *assembly, uint32_t image, struct record *record)
{
    struct record_module body;

    record_read_body(record, &body, sizeof body);

    const char *path = record_take_text(record), *build_id = record_take_text(record);
    struct module module = {
        .path = path,
        .build_id = build_id[strspn(build_id, "0123456789abcdefABCDEF")] ? "" : build_id,
        .file_size = MAX_OF(body.file_size, 0),
        .modified_ns = MAX_OF(body.modified_ns, 0),
        .start = body.start - body.load_bias,
        .end = body.end - body.load_bias,
    };
    if (body.start >= body.end || module.start >= module.end)
        return;
    spans_put(
        &image_of(assembly, image)->modules,
        (struct span){body.start, body.end, body.load_bias,
                      profile_intern_module(assembly->build, &assembly->stacks.index, module)});
}

/* A sample with no frames still counts, at address 0. */
static uint32_t take_stack(struct assembly *assembly, uint32_t image, struct record *record)
{
    struct profile *profile = &assembly->build->profile;
    struct profile_index *index = &assembly->stacks.index;
    uint64_t addresses[RECORD_MAX_FRAMES];
    uint32_t stack = NO_STACK;
    size_t count = 0;

    while (count < RECORD_MAX_FRAMES &&
           record_take_entry(record, &addresses[count], sizeof *addresses))
        count++;
    if (count == 0)
        addresses[count++] = 0;
    while (count-- > 0) {
        const struct span *span = spans_find(&image_of(assembly, image)->modules, addresses[count]);
        uint32_t frame = profile_intern_frame(profile, index, span ? span->owner : NO_MODULE,
                                              addresses[count] - (span ? span->load_bias : 0));

        stack = profile_intern_stack(profile, index, frame, stack);
    }
    return stack;
}

/* False if the amount would take the total out of bounds. */
static bool add_to_total(int64_t *total, int64_t amount)
{
    if (amount > BOUND_PROFILE_TOTAL / 2 - *total)
        return false;
    *total += amount;
    return true;
}

static void apply_cpu_sample(struct assembly *assembly, uint32_t image, struct record *record)
{
    struct profile *profile = &assembly->build->profile;
    struct record_cpu_sample body;

    record_read_body(record, &body, sizeof body);

    int64_t cpu_ns = assembly_bounded(body.cpu_ns);
    if (!add_to_total(&assembly->stacks.total_cpu_ns, cpu_ns))
        return;

    uint32_t stack = take_stack(assembly, image, record);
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

static uint64_t block_key(uint32_t image, uint64_t address)
{
    return hash_mix(hash_mix(0, image), address);
}

static void release_block(struct assembly *assembly, uint32_t image, uint64_t address)
{
    uint32_t found = map_get(&assembly->stacks.block_by_address, block_key(image, address));

    if (found == MAP_ABSENT)
        return;

    struct allocation *block = &assembly->build->profile.allocations.items[found];
    if (block->program == image && block->freed_us == UNMEASURED)
        block->freed_us = assembly->now_us;
}

/* What stays mapped becomes an allocation of its own, with its share of the weight. */
static void split_off(struct assembly *assembly, uint32_t whole, uint64_t start, uint64_t end)
{
    struct profile *profile = &assembly->build->profile;
    struct allocation *from = &profile->allocations.items[whole], part = *from;

    if (start >= end)
        return;
    part.size = (int64_t)(end - start);
    part.weight_bytes =
        (int64_t)((double)from->weight_bytes * ((double)part.size / (double)from->size));
    from->size -= part.size;
    from->weight_bytes -= part.weight_bytes;
    spans_put(&image_of(assembly, part.program)->mappings,
              (struct span){start, end, 0, (uint32_t)profile->allocations.count});
    *ARRAY_PUSH(&profile->allocations) = part;
}

/* The kernel unmaps whole pages. */
static void release_range(struct assembly *assembly, uint32_t image, uint64_t start, uint64_t size)
{
    uint64_t end = end_of(end_of(start, size), -size % SMALLEST_PAGE);
    struct span span;

    while (spans_take(&image_of(assembly, image)->mappings, start, end, &span)) {
        split_off(assembly, span.owner, span.start, start);
        split_off(assembly, span.owner, end, span.end);
        assembly->build->profile.allocations.items[span.owner].freed_us = assembly->now_us;
    }
}

/* Whatever was at its address is gone, whether or not a record said so. */
static void apply_allocation(struct assembly *assembly, uint32_t image, struct record *record)
{
    struct profile *profile = &assembly->build->profile;
    struct record_allocation body;

    record_read_body(record, &body, sizeof body);

    uint64_t size = (uint64_t)bounded_size(MAX_OF(body.size, 1));
    int64_t weight_bytes = bounded_size(body.weight_bytes);
    if (body.kind > ALLOCATION_MAPPING || size > UINT64_MAX - body.address ||
        !add_to_total(&assembly->stacks.total_bytes, MAX_OF(weight_bytes, (int64_t)size)))
        return;
    if (body.kind == ALLOCATION_MAPPING) {
        release_range(assembly, image, body.address, size);
        spans_put(&image_of(assembly, image)->mappings,
                  (struct span){body.address, body.address + size, 0,
                                (uint32_t)profile->allocations.count});
    } else {
        release_block(assembly, image, body.address);
        map_put(&assembly->stacks.block_by_address, block_key(image, body.address),
                (uint32_t)profile->allocations.count);
    }

    uint32_t stack = take_stack(assembly, image, record);
    *ARRAY_PUSH(&profile->allocations) = (struct allocation){
        .program = image,
        .stack = stack,
        .size = (int64_t)size,
        .weight_bytes = weight_bytes,
        .made_us = assembly->now_us,
        .freed_us = UNMEASURED,
        .is_mapping = body.kind == ALLOCATION_MAPPING,
    };
}

static void apply_release(struct assembly *assembly, uint32_t image, struct record *record)
{
    struct record_release body;

    record_read_body(record, &body, sizeof body);
    if (body.kind == ALLOCATION_MAPPING)
        release_range(assembly, image, body.address, body.size);
    else if (body.kind == ALLOCATION_HEAP)
        release_block(assembly, image, body.address);
}

void stacks_apply(struct assembly *assembly, struct record *record)
{
    static void (*const handlers[])(struct assembly *, uint32_t, struct record *) = {
        [RECORD_PROFILING] = apply_profiling,   [RECORD_MODULE] = apply_module,
        [RECORD_CPU_SAMPLE] = apply_cpu_sample, [RECORD_ALLOCATION] = apply_allocation,
        [RECORD_RELEASE] = apply_release,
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

static void settle_times(struct assembly *assembly)
{
    struct build *build = assembly->build;
    int64_t end_us = MIN_OF(build->end_us, BOUND_TIME_US);

    for (size_t i = 0; i < build->profile.allocations.count; i++) {
        struct allocation *allocation = &build->profile.allocations.items[i];
        const struct image *image = image_of(assembly, allocation->program);

        if (allocation->freed_us == UNMEASURED && image_gave_way(assembly, image))
            allocation->freed_us = build->programs.items[image->program].start_us;
        allocation->made_us = MIN_OF(allocation->made_us, end_us);
        if (allocation->freed_us != UNMEASURED)
            allocation->freed_us =
                MIN_OF(MAX_OF(allocation->freed_us, allocation->made_us), end_us);
    }
}

static void warn_of_own_allocators(struct assembly *assembly, const uint32_t *owners)
{
    struct build *build = assembly->build;
    struct buffer names = {0};
    struct map named = {0};

    for (uint32_t i = 0; i < assembly->stacks.images.list.count; i++) {
        if (!image_of(assembly, i)->own_allocator || owners[i] == NO_PROGRAM)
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

void stacks_store(struct assembly *assembly)
{
    struct build *build = assembly->build;
    size_t count = assembly->stacks.images.list.count;
    uint32_t *owners = mem_alloc(count, sizeof *owners);

    for (uint32_t i = 0; i < count; i++)
        owners[i] = image_owner(assembly, image_of(assembly, i));
    settle_times(assembly);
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

void stacks_free(struct stacks *stacks)
{
    images_free(&stacks->images);
    profile_index_free(&stacks->index);
    map_free(&stacks->sample_by_stack);
    map_free(&stacks->block_by_address);
}
