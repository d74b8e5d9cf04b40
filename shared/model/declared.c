#include "shared/model/declared.h"

#include <stdlib.h>

static int compare_schedulers(const void *left, const void *right)
{
    const struct scheduler_facts *a = left, *b = right;

    return COMPARE(a->program, b->program);
}

static void sort_schedulers(struct declared *declared)
{
    mem_sort(declared->schedulers.items, declared->schedulers.count, sizeof(struct scheduler_facts),
             compare_schedulers);
}

const struct scheduler_facts *declared_find_scheduler(const struct declared *declared,
                                                      uint32_t program)
{
    struct scheduler_facts key = {.program = program};

    if (declared->schedulers.count == 0)
        return NULL;
    return bsearch(&key, declared->schedulers.items, declared->schedulers.count, sizeof key,
                   compare_schedulers);
}

uint32_t declared_add_target(struct declared *declared, struct target target)
{
    target.first_need = (uint32_t)declared->needs.count;
    target.need_count = 0;
    *ARRAY_PUSH(&declared->targets) = target;
    return (uint32_t)declared->targets.count - 1;
}

void declared_add_need(struct declared *declared, uint32_t target)
{
    *ARRAY_PUSH(&declared->needs) = target;
    declared->targets.items[declared->targets.count - 1].need_count++;
}

static uint32_t place_of(const struct target *target, const uint32_t *places)
{
    return target->program == NO_PROGRAM || !places ? target->program : places[target->program];
}

void declared_move_programs(struct declared *declared, const uint32_t *places)
{
    size_t kept = 0;

    for (size_t i = 0; i < declared->schedulers.count; i++) {
        struct scheduler_facts scheduler = declared->schedulers.items[i];

        scheduler.program = places[scheduler.program];
        if (scheduler.program != NO_PROGRAM)
            declared->schedulers.items[kept++] = scheduler;
    }
    declared->schedulers.count = kept;
    sort_schedulers(declared);
    for (size_t i = 0; i < declared->targets.count; i++)
        declared->targets.items[i].program = place_of(&declared->targets.items[i], places);
}

/* `copies` gives the new index of each pool of `part` that has one so far. */
static uint32_t copy_pool(struct declared *declared, const struct declared *part, uint32_t index,
                          struct map *copies, struct pool *pool)
{
    if (index == NO_JOB_POOL)
        return NO_JOB_POOL;
    if (map_get(copies, index) == MAP_ABSENT) {
        const struct job_pool *original = &part->pools.items[index];

        map_put(copies, index, (uint32_t)declared->pools.count);
        *ARRAY_PUSH(&declared->pools) =
            (struct job_pool){pool_intern(pool, original->name), original->depth};
    }
    return map_get(copies, index);
}

/* Without an `order` the targets keep theirs, and without `places` so do the programs. */
static void append_targets(struct declared *declared, const struct declared *part,
                           const uint32_t *order, const uint32_t *places, struct pool *pool)
{
    uint32_t *copies = mem_alloc(part->targets.count, sizeof *copies);
    struct map pool_copies = {0};

    for (size_t turn = 0; turn < part->targets.count; turn++) {
        size_t i = order ? order[turn] : turn;
        const struct target *target = &part->targets.items[i];
        uint32_t program = place_of(target, places);

        copies[i] = NO_TARGET;
        if (program != NO_PROGRAM)
            copies[i] = declared_add_target(
                declared, (struct target){
                              program, copy_pool(declared, part, target->pool, &pool_copies, pool),
                              .name = pool_intern(pool, target->name)});
        for (uint32_t at = 0; at < target->need_count; at++) {
            uint32_t need = copies[part->needs.items[target->first_need + at]];

            if (need == NO_TARGET)
                continue;
            if (copies[i] == NO_TARGET)
                copies[i] = declared_add_target(declared, JUNCTION);
            declared_add_need(declared, need);
        }
    }
    map_free(&pool_copies);
    free(copies);
}

void declared_append(struct declared *declared, const struct declared *part, const uint32_t *places,
                     struct pool *pool)
{
    for (size_t i = 0; i < part->schedulers.count; i++) {
        struct scheduler_facts scheduler = part->schedulers.items[i];

        scheduler.program = places[scheduler.program];
        scheduler.jobs.variable = pool_intern(pool, scheduler.jobs.variable);
        if (scheduler.program != NO_PROGRAM)
            *ARRAY_PUSH(&declared->schedulers) = scheduler;
    }
    sort_schedulers(declared);
    append_targets(declared, part, NULL, places, pool);
}

static int compare_targets(const void *left, const void *right, void *context)
{
    const uint16_t *invocations = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

    return invocations[a] != invocations[b] ? COMPARE(invocations[a], invocations[b])
                                            : COMPARE(a, b);
}

void declared_sort_by_invocation(struct declared *declared, const struct program *programs,
                                 struct pool *pool)
{
    struct declared old = *declared;
    uint16_t *invocations = mem_alloc(old.targets.count, sizeof *invocations);
    uint32_t *order = mem_alloc(old.targets.count, sizeof *order);

    for (uint32_t i = 0; i < old.targets.count; i++) {
        const struct target *target = &old.targets.items[i];

        order[i] = i;
        invocations[i] = target->program != NO_PROGRAM
                             ? programs[target->program].invocation
                             : invocations[old.needs.items[target->first_need]];
    }
    qsort_r(order, old.targets.count, sizeof *order, compare_targets, invocations);
    *declared = (struct declared){.schedulers = old.schedulers};
    old.schedulers.items = NULL;
    append_targets(declared, &old, order, NULL, pool);
    declared_free(&old);
    free(order);
    free(invocations);
}

void declared_free(struct declared *declared)
{
    free(declared->schedulers.items);
    free(declared->pools.items);
    free(declared->targets.items);
    free(declared->needs.items);
    *declared = (struct declared){0};
}

const char *jobs_source_name(enum jobs_source source)
{
    static const char *const names[JOBS_SOURCE_COUNT] = {
        [JOBS_UNKNOWN] = "unknown",        [JOBS_FROM_OPTION] = "option",
        [JOBS_FROM_VARIABLE] = "variable", [JOBS_FROM_JOBSERVER] = "jobserver",
        [JOBS_FROM_FILE] = "file",         [JOBS_BY_DEFAULT] = "default",
    };

    return names[source];
}

const char *graph_state_name(enum graph_state state)
{
    static const char *const names[GRAPH_STATE_COUNT] = {
        [GRAPH_NOT_READ] = "not_read", [GRAPH_DECLARED] = "declared",
        [GRAPH_PARTIAL] = "partial",   [GRAPH_TOO_COSTLY] = "too_costly",
        [GRAPH_CHANGED] = "changed",   [GRAPH_UNREADABLE] = "unreadable",
    };

    return names[state];
}
