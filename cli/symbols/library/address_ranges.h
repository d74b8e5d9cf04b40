/* address_ranges: a set that is sorted once and then bisected. All zeros is an empty one. */
#pragma once

#include "shared/base/memory.h"

struct address_range {
    uint64_t start, end;
    uint64_t rank; /* among those with one start, the lowest wins */
    union {
        const char *name;
        uint64_t index;
    };
    uint64_t reach; /* the highest end up to this one */
};

struct address_ranges {
    struct address_range *items;
    size_t count, capacity;
};

void address_ranges_sort(struct address_ranges *ranges);
/* The one that starts last of those that hold the address, or NULL. */
const struct address_range *address_ranges_find(const struct address_ranges *ranges,
                                                uint64_t address);
