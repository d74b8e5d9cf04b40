/* address_ranges: ranges that do not overlap, in order. All zeros is an empty set. */
#pragma once

#include "shared/base/memory.h"

struct address_range {
    uint64_t start, end;
    uint64_t load_bias; /* of a module */
    uint32_t owner;     /* the index of a module or an allocation */
};

struct address_ranges {
    ARRAY(struct address_range) list;
};

/* The range that holds the address, or NULL. */
const struct address_range *address_ranges_find(const struct address_ranges *ranges,
                                                uint64_t address);
/* Takes out the first range that overlaps `start` to `end`, whole. False if none does. */
bool address_ranges_take(struct address_ranges *ranges, uint64_t start, uint64_t end,
                         struct address_range *taken);
/* Adds a range that is not empty, in place of any that it overlaps. */
void address_ranges_put(struct address_ranges *ranges, struct address_range range);
void address_ranges_free(struct address_ranges *ranges);
