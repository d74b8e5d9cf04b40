#include "shared/model/profile_edit.h"

#include "shared/base/hash.h"

#include <stdlib.h>

static bool is_same_file(const struct module *a, const struct module *b)
{
    return a->path == b->path && a->build_id == b->build_id && a->file_size == b->file_size &&
           a->modified_ns == b->modified_ns && a->symbolized == b->symbolized;
}

uint32_t profile_intern_module(struct build *build, struct profile_index *index,
                               struct module module)
{
    struct profile *profile = &build->profile;

    module.path = pool_intern(&build->pool, module.path);
    module.build_id = pool_intern(&build->pool, module.build_id);

    const uint64_t identity[] = {(uintptr_t)module.path, (uintptr_t)module.build_id,
                                 (uint64_t)module.file_size, (uint64_t)module.modified_ns};
    uint64_t key = hash_bytes(identity, sizeof identity);
    for (uint32_t found; (found = map_get(&index->modules, key)) != MAP_ABSENT; key++) {
        struct module *known = &profile->modules.items[found];

        if (is_same_file(known, &module)) {
            known->start = MIN_OF(known->start, module.start);
            known->end = MAX_OF(known->end, module.end);
            return found;
        }
    }
    map_put(&index->modules, key, (uint32_t)profile->modules.count);
    *ARRAY_PUSH(&profile->modules) = module;
    return (uint32_t)profile->modules.count - 1;
}

uint32_t profile_intern_frame(struct profile *profile, struct profile_index *index, uint32_t module,
                              uint64_t address)
{
    uint64_t key = hash_mix(hash_mix(0, module), address);

    for (uint32_t found; (found = map_get(&index->frames, key)) != MAP_ABSENT; key++)
        if (profile->frames.items[found].module == module &&
            profile->frames.items[found].address == address)
            return found;
    map_put(&index->frames, key, (uint32_t)profile->frames.count);
    *ARRAY_PUSH(&profile->frames) = (struct frame){.address = address, .module = module};
    return (uint32_t)profile->frames.count - 1;
}

uint32_t profile_intern_stack(struct profile *profile, struct profile_index *index, uint32_t frame,
                              uint32_t caller)
{
    uint64_t key = (uint64_t)frame << 32 | caller;
    uint32_t found = map_get(&index->stacks, key);

    if (found != MAP_ABSENT)
        return found;
    map_put(&index->stacks, key, (uint32_t)profile->stacks.count);
    *ARRAY_PUSH(&profile->stacks) = (struct stack_node){frame, caller};
    return (uint32_t)profile->stacks.count - 1;
}

void profile_index_free(struct profile_index *index)
{
    map_free(&index->modules);
    map_free(&index->frames);
    map_free(&index->stacks);
}

static void copy_names(struct pool *pool, struct frame *to, const struct frame *from)
{
    to->function_start = MAX_OF(to->function_start, from->function_start);
    if (to->name_count > 0 || from->name_count == 0)
        return;

    struct frame_name *names = pool_alloc(pool, from->name_count, sizeof *names);
    for (uint32_t i = 0; i < from->name_count; i++)
        names[i] = (struct frame_name){pool_intern(pool, from->names[i].function),
                                       pool_intern(pool, from->names[i].file), from->names[i].line};
    to->names = names;
    to->name_count = from->name_count;
}

/* Returns the new index of each stack, for the caller to free. */
static uint32_t *append_stacks(struct build *build, struct profile_index *index,
                               const struct profile *part)
{
    struct profile *profile = &build->profile;
    uint32_t *modules = mem_alloc(part->modules.count, sizeof *modules);
    uint32_t *frames = mem_alloc(part->frames.count, sizeof *frames);
    uint32_t *stacks = mem_alloc(part->stacks.count, sizeof *stacks);

    for (size_t i = 0; i < part->modules.count; i++)
        modules[i] = profile_intern_module(build, index, part->modules.items[i]);
    for (size_t i = 0; i < part->frames.count; i++) {
        const struct frame *frame = &part->frames.items[i];
        uint32_t module = frame->module == NO_MODULE ? NO_MODULE : modules[frame->module];

        frames[i] = profile_intern_frame(profile, index, module, frame->address);
        copy_names(&build->pool, &profile->frames.items[frames[i]], frame);
    }
    for (size_t i = 0; i < part->stacks.count; i++) {
        struct stack_node node = part->stacks.items[i];

        stacks[i] = profile_intern_stack(profile, index, frames[node.frame],
                                         node.caller == NO_STACK ? NO_STACK : stacks[node.caller]);
    }
    free(modules);
    free(frames);
    return stacks;
}

void profile_append(struct build *build, struct profile_index *index, const struct profile *part)
{
    struct profile *profile = &build->profile;
    uint32_t *stacks = append_stacks(build, index, part);

    profile->cpu_period_ns = MAX_OF(profile->cpu_period_ns, part->cpu_period_ns);
    profile->heap_period_bytes = MAX_OF(profile->heap_period_bytes, part->heap_period_bytes);
    for (size_t i = 0; i < part->cpu_samples.count; i++) {
        struct cpu_sample sample = part->cpu_samples.items[i];

        sample.stack = stacks[sample.stack];
        *ARRAY_PUSH(&profile->cpu_samples) = sample;
    }
    for (size_t i = 0; i < part->allocations.count; i++) {
        struct allocation allocation = part->allocations.items[i];

        allocation.stack = stacks[allocation.stack];
        *ARRAY_PUSH(&profile->allocations) = allocation;
    }
    free(stacks);
}

void profile_move_programs(struct profile *profile, const uint32_t *places)
{
    size_t kept = 0;

    for (size_t i = 0; i < profile->cpu_samples.count; i++) {
        struct cpu_sample sample = profile->cpu_samples.items[i];

        sample.program = places[sample.program];
        if (sample.program != NO_PROGRAM)
            profile->cpu_samples.items[kept++] = sample;
    }
    profile->cpu_samples.count = kept;
    kept = 0;
    for (size_t i = 0; i < profile->allocations.count; i++) {
        struct allocation allocation = profile->allocations.items[i];

        allocation.program = places[allocation.program];
        if (allocation.program != NO_PROGRAM)
            profile->allocations.items[kept++] = allocation;
    }
    profile->allocations.count = kept;
}

static int compare_samples(const void *left, const void *right)
{
    const struct cpu_sample *a = left, *b = right;

    return a->program != b->program ? COMPARE(a->program, b->program) : COMPARE(a->stack, b->stack);
}

/* By every field, so that sorting twice changes nothing. */
static int compare_allocations(const void *left, const void *right)
{
    const struct allocation *a = left, *b = right;

    if (a->program != b->program)
        return COMPARE(a->program, b->program);
    if (a->made_us != b->made_us)
        return COMPARE(a->made_us, b->made_us);
    if (a->freed_us != b->freed_us)
        return COMPARE((uint64_t)a->freed_us, (uint64_t)b->freed_us);
    if (a->stack != b->stack)
        return COMPARE(a->stack, b->stack);
    if (a->size != b->size)
        return COMPARE(a->size, b->size);
    return a->is_mapping != b->is_mapping ? COMPARE(a->is_mapping, b->is_mapping)
                                          : COMPARE(a->weight_bytes, b->weight_bytes);
}

static int64_t saturated_sum(int64_t a, int64_t b)
{
    return a > INT64_MAX - b ? INT64_MAX : a + b;
}

void profile_order(struct profile *profile)
{
    struct cpu_sample *samples = profile->cpu_samples.items;
    size_t kept = 0;

    mem_sort(profile->allocations.items, profile->allocations.count, sizeof(struct allocation),
             compare_allocations);
    mem_sort(samples, profile->cpu_samples.count, sizeof *samples, compare_samples);
    for (size_t i = 0; i < profile->cpu_samples.count; i++) {
        if (kept > 0 && compare_samples(&samples[kept - 1], &samples[i]) == 0) {
            samples[kept - 1].count = saturated_sum(samples[kept - 1].count, samples[i].count);
            samples[kept - 1].cpu_ns = saturated_sum(samples[kept - 1].cpu_ns, samples[i].cpu_ns);
        } else {
            samples[kept++] = samples[i];
        }
    }
    profile->cpu_samples.count = kept;
}
