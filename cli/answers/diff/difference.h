/* difference: what two traces show to be different about one step, other than its cost. */
#pragma once

#include "shared/base/buffer.h"
#include "shared/graph/steps.h"

enum difference_kind {
    DIFFERENCE_UNKNOWN, /* its command is the same, and its files were not seen */
    DIFFERENCE_NONE,
    DIFFERENCE_COMMAND,
    DIFFERENCE_INPUTS,
    DIFFERENCE_CACHE,
    DIFFERENCE_STEPS, /* or the programs in it */
};

struct difference {
    enum difference_kind kind;
    const char
        *words; /* interned. They follow "3 steps", and are the same for steps that share it */
};

struct differ_side {
    const struct build *build;
    const struct steps *steps;
    uint32_t *path_of_file; /* the same number for one path in both checkouts */
    struct seen_path *paths;
};

struct differ {
    struct differ_side old, new;
    uint32_t turn;
    struct pool *pool;
    struct buffer text;
};

/* Set each side's build and steps, and the pool for the words. Zero the rest. */
void differ_open(struct differ *differ);
struct difference differ_compare(struct differ *differ, uint32_t old_step, uint32_t new_step);
void differ_close(struct differ *differ);
