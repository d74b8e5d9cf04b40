/* rules: one scheduler's dependencies as its files give them, in any order and with all that did
 * not run. The part that ran is then added to the model as targets. */
#pragma once

#include "shared/model/declared.h"

#define NO_RULE UINT32_MAX

struct rule {
    uint32_t program;   /* the child that ran for it, or NO_PROGRAM */
    uint32_t pool;      /* an index in `pools`, or NO_JOB_POOL */
    const char *name;   /* as a target's */
    uint32_t last_need; /* in `needs`, or NO_RULE */
};

struct rule_need {
    uint32_t rule;
    uint32_t earlier; /* the same rule's need before this one, or NO_RULE */
};

/* All zeros is an empty one. */
struct rules {
    ARRAY(struct rule) list;
    ARRAY(struct rule_need) needs;
    ARRAY(struct job_pool) pools;
};

/* Returns its index. */
uint32_t rules_add(struct rules *rules, uint32_t program);
/* Nothing happens if `needed` is NO_RULE. */
void rules_add_need(struct rules *rules, uint32_t rule, uint32_t needed);
/* By rule: whether it is `from`, or is needed by that however indirectly. The caller frees it. */
bool *rules_reached(const struct rules *rules, uint32_t from);
/* Adds a target for each rule that ran, and a junction where several of them are needed together. A
 * need that closes a loop is dropped, as make drops it. Names are copied into `pool`. */
void rules_declare(const struct rules *rules, struct declared *declared, struct pool *pool);
void rules_free(struct rules *rules);
