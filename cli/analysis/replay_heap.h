/* replay_heap: a priority queue of numbered things. All zeros is an empty one. */
#pragma once

#include "shared/base/memory.h"

struct heap_entry {
    double key;
    uint32_t id;
};

struct heap {
    ARRAY(struct heap_entry) entries; /* the first has the lowest key, and then the lowest id */
};

void heap_push(struct heap *heap, double key, uint32_t id);
/* Infinity if it is empty. */
double heap_lowest(const struct heap *heap);
/* It must not be empty. */
uint32_t heap_pop(struct heap *heap);
void heap_free(struct heap *heap);
