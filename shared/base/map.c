#include "shared/base/map.h"

#include "shared/base/hash.h"
#include "shared/base/memory.h"

#include <stdlib.h>
#include <string.h>

static size_t slot_of(const struct map *map, uint64_t key)
{
    size_t mask = map->capacity - 1;
    size_t slot = hash_mix(hash_mix(0, key), 0) & mask;

    while (map->values[slot] != MAP_ABSENT && map->keys[slot] != key)
        slot = (slot + 1) & mask;
    return slot;
}

static void store(struct map *map, uint64_t key, uint32_t value)
{
    size_t slot = slot_of(map, key);

    map->count += map->values[slot] == MAP_ABSENT;
    map->keys[slot] = key;
    map->values[slot] = value;
}

static void grow(struct map *map)
{
    struct map old = *map;

    map->count = 0;
    map->capacity = MAX_OF(2 * old.capacity, 16);
    map->keys = mem_alloc(map->capacity, sizeof *map->keys);
    map->values = mem_alloc(map->capacity, sizeof *map->values);
    memset(map->values, 0xff, map->capacity * sizeof *map->values);
    for (size_t slot = 0; slot < old.capacity; slot++)
        if (old.values[slot] != MAP_ABSENT)
            store(map, old.keys[slot], old.values[slot]);
    map_free(&old);
}

uint32_t map_get(const struct map *map, uint64_t key)
{
    return map->capacity ? map->values[slot_of(map, key)] : MAP_ABSENT;
}

void map_put(struct map *map, uint64_t key, uint32_t value)
{
    if (4 * map->count >= 3 * map->capacity)
        grow(map);
    store(map, key, value);
}

void map_free(struct map *map)
{
    free(map->keys);
    free(map->values);
    *map = (struct map){0};
}
