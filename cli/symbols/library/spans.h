/* spans: ranges of addresses, sorted once and then bisected. All zeros is an empty set. */
#pragma once

#include "shared/base/memory.h"

struct span {
    uint64_t start, end;
    uint64_t rank; /* among those with one start, the lowest wins */
    union {
        const char *name;
        uint64_t index;
    };
    uint64_t reach; /* the highest end up to this one */
};

struct spans {
    struct span *items;
    size_t count, capacity;
};

void spans_sort(struct spans *spans);
/* The one that starts last of those that hold the address, or NULL. */
const struct span *spans_find(const struct spans *spans, uint64_t address);
