/* map: a hash table from 64-bit keys to 32-bit values, usually indexes into an array.
 * All zeros is an empty one. */
#pragma once

#include "shared/base/common.h"

#define MAP_ABSENT UINT32_MAX

struct map {
    uint64_t *keys;
    uint32_t *values; /* MAP_ABSENT marks a free slot */
    size_t count;
    size_t capacity; /* a power of two */
};

uint32_t map_get(const struct map *map, uint64_t key);
/* Adds or replaces. The value must not be MAP_ABSENT. */
void map_put(struct map *map, uint64_t key, uint32_t value);
void map_free(struct map *map);
