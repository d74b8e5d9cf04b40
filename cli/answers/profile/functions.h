/* functions: the flat lists of a profile. A function is listed once for each program that ran it.
 */
#pragma once

#include "cli/answers/profile/call_tree.h"

/* The name of a template can run to pages. */
enum {
    PRINTED_FUNCTION_WIDTH = 100,
    PAGE_FUNCTION_WIDTH = 300,
};

struct function_total {
    const char *name, *program; /* as in the tree */
    int64_t self;
    int64_t total; /* with what it calls; recursion counts once */
    int64_t peak;  /* of an allocator: how much of `self` was held at the programs' peaks */
};

/* The largest `self` first. Free `items`. */
struct functions {
    struct function_total *items;
    size_t count, capacity;
};

/* Every function in the tree. */
void functions_find_hot(const struct call_tree *cpu, struct functions *functions);
/* The call itself, or the nearest above it that is no wrapper of an allocator. It must not be a top
 * call. */
uint32_t functions_asker(const struct call_tree *tree, uint32_t call);
/* The functions that asked for memory. What a wrapper such as operator new or xmalloc takes goes to
 * its caller. */
void functions_find_allocators(const struct call_tree *allocated, const struct call_tree *peak,
                               struct functions *functions);
