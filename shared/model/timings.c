#include "shared/model/timings.h"

struct timings *timings_copy(const struct timing *items, size_t count, struct pool *pool)
{
    struct timings *copy = pool_alloc(pool, 1, sizeof *copy + count * sizeof *items);

    for (; copy->count < count; copy->count++) {
        struct timing *timing = &copy->items[copy->count];

        *timing = items[copy->count];
        timing->name = pool_intern(pool, timing->name);
        timing->includer = pool_intern(pool, timing->includer);
    }
    return copy;
}
