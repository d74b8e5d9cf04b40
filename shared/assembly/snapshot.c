/* A snapshot is the finish of a copy. The copy has its own of all that finishing changes or frees,
 * and none of what only feeding uses. What is in the pool never changes, so it is shared. */
#include "shared/assembly/state.h"

#include <string.h>

static void *copy_of(const void *items, size_t count, size_t size)
{
    return count > 0 ? memcpy(mem_resize(NULL, count, size), items, count * size) : NULL;
}

/* Gives an array that was copied by assignment its own items. */
#define UNSHARE(array)                                                            \
    ((array)->items = copy_of((array)->items, (array)->capacity = (array)->count, \
                              sizeof(__typeof__(*(array)->items))))

static void unshare_map(struct map *map)
{
    map->keys = copy_of(map->keys, map->capacity, sizeof *map->keys);
    map->values = copy_of(map->values, map->capacity, sizeof *map->values);
}

static struct build *copy_build(const struct build *original)
{
    struct build *build = copy_of(original, 1, sizeof *build);

    /* Interned texts are compared by address, so the copy must find the same ones. */
    build->pool = (struct pool){.interned = original->pool.interned,
                                .interned_by_hash = original->pool.interned_by_hash};
    UNSHARE(&build->pool.interned);
    unshare_map(&build->pool.interned_by_hash);
    UNSHARE(&build->metadata);
    UNSHARE(&build->programs);
    UNSHARE(&build->files);
    UNSHARE(&build->accesses);
    UNSHARE(&build->source_sets);
    UNSHARE(&build->declared.schedulers);
    UNSHARE(&build->declared.targets);
    UNSHARE(&build->declared.needs);
    UNSHARE(&build->warnings);
    UNSHARE(&build->profile.modules);
    UNSHARE(&build->profile.frames);
    UNSHARE(&build->profile.stacks);
    UNSHARE(&build->profile.cpu_samples);
    UNSHARE(&build->profile.allocations);
    UNSHARE(&build->counters);
    for (size_t i = 0; i < build->counters.count; i++)
        UNSHARE(&build->counters.items[i].points);
    return build;
}

static struct account *copy_account(const struct account *original)
{
    struct account *account = copy_of(original, 1, sizeof *account);
    const struct pending_exec *pending = original->pending;

    if (pending)
        account->pending = copy_of(pending, 1, sizeof *pending + pending->tail_size);
    UNSHARE(&account->points);
    UNSHARE(&account->unpaired);
    UNSHARE(&account->shell_calls);
    return account;
}

static struct stacks copy_stacks(const struct stacks *original)
{
    struct stacks stacks = {.images.list = original->images.list, .wanted = original->wanted};

    UNSHARE(&stacks.images.list);
    for (size_t i = 0; i < stacks.images.list.count; i++) {
        struct image *image = &stacks.images.list.items[i];

        image->modules = image->mappings = (struct address_space){0};
    }
    return stacks;
}

void assemble_snapshot(const struct assembly *assembly, struct build *build,
                       struct journal_facts *facts)
{
    struct assembly *copy = copy_of(assembly, 1, sizeof *copy);

    copy->reader = (struct journal_reader){.damaged_bytes = assembly->reader.damaged_bytes -
                                                            assembly->reader.trailing_bytes};
    copy->process_by_pid = copy->counter_by_id = copy->target_by_number = (struct map){0};
    copy->scratch = (struct buffer){0};
    copy->build = copy_build(assembly->build);
    copy->stacks = copy_stacks(&assembly->stacks);
    UNSHARE(&copy->start_costs_ns);
    UNSHARE(&copy->action_words);
    UNSHARE(&copy->files.users);
    UNSHARE(&copy->files.accessors);
    UNSHARE(&copy->files.moves.list);
    UNSHARE(&copy->files.batches);
    unshare_map(&copy->files.by_identity);
    unshare_map(&copy->files.displaced_by_path);
    copy->files.source_by_version = copy->files.absent_by_path = (struct map){0};
    copy->files.batch_pool = (struct pool){0};
    UNSHARE(&copy->processes);
    for (size_t i = 0; i < copy->processes.count; i++)
        if (copy->processes.items[i].account)
            copy->processes.items[i].account = copy_account(copy->processes.items[i].account);
    assemble_finish(copy, build, facts);
}
