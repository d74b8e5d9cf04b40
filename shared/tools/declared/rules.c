#include "shared/tools/declared/rules.h"

#include <stdlib.h>

struct rule_state {
    bool is_entered;
    uint32_t next_need; /* that is still to be entered */
    uint32_t target;    /* that stands for it; NO_TARGET if nothing ran for it or behind it */
};

struct declarer {
    const struct rules *rules;
    struct declared *declared;
    struct pool *pool;
    struct rule_state *states;
    struct map pool_places;
    ARRAY(uint32_t) stack, needed;
};

uint32_t rules_add(struct rules *rules, uint32_t program)
{
    *ARRAY_PUSH(&rules->list) = (struct rule){program, NO_JOB_POOL, NULL, NO_RULE};
    return (uint32_t)rules->list.count - 1;
}

void rules_add_need(struct rules *rules, uint32_t rule, uint32_t needed)
{
    if (needed == NO_RULE)
        return;
    *ARRAY_PUSH(&rules->needs) = (struct rule_need){needed, rules->list.items[rule].last_need};
    rules->list.items[rule].last_need = (uint32_t)rules->needs.count - 1;
}

bool *rules_reached(const struct rules *rules, uint32_t from)
{
    bool *reached = mem_alloc(rules->list.count, sizeof *reached);
    ARRAY(uint32_t) stack = {0};

    *ARRAY_PUSH(&stack) = from;
    while (stack.count > 0) {
        uint32_t rule = stack.items[--stack.count];

        if (reached[rule])
            continue;
        reached[rule] = true;
        for (uint32_t at = rules->list.items[rule].last_need; at != NO_RULE;
             at = rules->needs.items[at].earlier)
            *ARRAY_PUSH(&stack) = rules->needs.items[at].rule;
    }
    free(stack.items);
    return reached;
}

static uint32_t declare_pool(struct declarer *declarer, uint32_t index)
{
    struct declared *declared = declarer->declared;

    if (index == NO_JOB_POOL)
        return NO_JOB_POOL;
    if (map_get(&declarer->pool_places, index) == MAP_ABSENT) {
        const struct job_pool *pool = &declarer->rules->pools.items[index];

        map_put(&declarer->pool_places, index, (uint32_t)declared->pools.count);
        *ARRAY_PUSH(&declared->pools) =
            (struct job_pool){pool_intern(declarer->pool, pool->name), pool->depth};
    }
    return map_get(&declarer->pool_places, index);
}

static int compare_targets(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

/* Fills `needed` with the targets that stand for the rule's needs, once each. */
static void gather_needs(struct declarer *declarer, const struct rule *rule)
{
    const struct rule_need *needs = declarer->rules->needs.items;
    size_t kept = 0;

    declarer->needed.count = 0;
    for (uint32_t at = rule->last_need; at != NO_RULE; at = needs[at].earlier)
        if (declarer->states[needs[at].rule].target != NO_TARGET)
            *ARRAY_PUSH(&declarer->needed) = declarer->states[needs[at].rule].target;

    uint32_t *targets = declarer->needed.items;
    mem_sort(targets, declarer->needed.count, sizeof *targets, compare_targets);
    for (size_t i = 0; i < declarer->needed.count; i++)
        if (kept == 0 || targets[i] != targets[kept - 1])
            targets[kept++] = targets[i];
    declarer->needed.count = kept;
}

static uint32_t declare_rule(struct declarer *declarer, const struct rule *rule)
{
    bool ran = rule->program != NO_PROGRAM;

    gather_needs(declarer, rule);
    if (!ran && declarer->needed.count <= 1)
        return declarer->needed.count == 1 ? declarer->needed.items[0] : NO_TARGET;

    uint32_t target = declared_add_target(
        declarer->declared, ran ? (struct target){rule->program, declare_pool(declarer, rule->pool),
                                                  .name = pool_intern(declarer->pool, rule->name)}
                                : JUNCTION);
    for (size_t i = 0; i < declarer->needed.count; i++)
        declared_add_need(declarer->declared, declarer->needed.items[i]);
    return target;
}

static void enter(struct declarer *declarer, uint32_t rule)
{
    if (declarer->states[rule].is_entered)
        return;
    declarer->states[rule].is_entered = true;
    *ARRAY_PUSH(&declarer->stack) = rule;
}

/* Declares the rule on the stack, after all that it needs. */
static void empty_stack(struct declarer *declarer)
{
    const struct rules *rules = declarer->rules;

    while (declarer->stack.count > 0) {
        uint32_t rule = declarer->stack.items[declarer->stack.count - 1];
        struct rule_state *state = &declarer->states[rule];

        if (state->next_need == NO_RULE) {
            state->target = declare_rule(declarer, &rules->list.items[rule]);
            declarer->stack.count--;
        } else {
            const struct rule_need *need = &rules->needs.items[state->next_need];

            state->next_need = need->earlier;
            enter(declarer, need->rule);
        }
    }
}

void rules_declare(const struct rules *rules, struct declared *declared, struct pool *pool)
{
    struct declarer declarer = {rules, declared, pool,
                                .states = mem_alloc(rules->list.count, sizeof *declarer.states)};

    for (size_t i = 0; i < rules->list.count; i++)
        declarer.states[i] = (struct rule_state){false, rules->list.items[i].last_need, NO_TARGET};
    for (uint32_t i = 0; i < rules->list.count; i++) {
        if (rules->list.items[i].program != NO_PROGRAM)
            enter(&declarer, i);
        empty_stack(&declarer);
    }
    free(declarer.states);
    map_free(&declarer.pool_places);
    free(declarer.stack.items);
    free(declarer.needed.items);
}

void rules_free(struct rules *rules)
{
    free(rules->list.items);
    free(rules->needs.items);
    free(rules->pools.items);
    *rules = (struct rules){0};
}
