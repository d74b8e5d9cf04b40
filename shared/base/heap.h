/* heap: a priority queue of 32-bit values, the lowest key first. All zeros is an empty one. */
#pragma once

#include "shared/base/memory.h"

struct heap_item {
    int64_t key;
    uint32_t value;
};

struct heap {
    ARRAY(struct heap_item) nodes;
};

void heap_push(struct heap *heap, int64_t key, uint32_t value);
/* Whether it holds a key that is not above `limit`. */
bool heap_has_up_to(const struct heap *heap, int64_t limit);
/* The heap must not be empty. */
struct heap_item heap_pop(struct heap *heap);
void heap_free(struct heap *heap);
