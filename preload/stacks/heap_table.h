/* heap_table: the set of addresses whose end must be noticed.
 *
 * Nothing here locks, calls malloc or changes errno. Any thread may use it, but only one at a time
 * for the same key, which holds for the owner of a block. A key is never 0. */
#pragma once

#include "shared/base/common.h"

enum {
    HEAP_TABLE_BITS = 16,
    HEAP_TABLE_BUCKETS = 1 << HEAP_TABLE_BITS,
    HEAP_TABLE_GROUP_SIZE = 32,
    HEAP_TABLE_GROUPS = HEAP_TABLE_BUCKETS / HEAP_TABLE_GROUP_SIZE,
};

/* How many keys each bucket has. */
extern __attribute__((visibility("hidden"))) uint8_t heap_table_counts[HEAP_TABLE_BUCKETS];
/* Likewise for each group of buckets. Unlike the above, it is small enough to stay in the cache. */
extern __attribute__((visibility("hidden"))) uint16_t heap_table_group_counts[HEAP_TABLE_GROUPS];

static inline size_t heap_table_bucket(uintptr_t key)
{
    return (key * UINT64_C(0x9e3779b97f4a7c15)) >> (64 - HEAP_TABLE_BITS);
}

/* Quick enough for every call of free, and rarely true for a key that is absent. */
static inline bool heap_table_may_have(uintptr_t key)
{
    size_t bucket = heap_table_bucket(key);

    return __atomic_load_n(&heap_table_group_counts[bucket / HEAP_TABLE_GROUP_SIZE],
                           __ATOMIC_RELAXED) != 0 &&
           __atomic_load_n(&heap_table_counts[bucket], __ATOMIC_RELAXED) != 0;
}

bool heap_table_has(uintptr_t key);
/* False if there is no room. */
bool heap_table_add(uintptr_t key);
/* False if it was absent. */
bool heap_table_remove(uintptr_t key);
/* For the only thread of a new process. */
void heap_table_clear(void);
