#include "shared/assembly/address_ranges.h"

#include <stdlib.h>
#include <string.h>

static size_t first_ending_after(const struct address_ranges *ranges, uint64_t address)
{
    size_t low = 0, high = ranges->list.count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (ranges->list.items[middle].end > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

const struct address_range *address_ranges_find(const struct address_ranges *ranges,
                                                uint64_t address)
{
    size_t at = first_ending_after(ranges, address);

    return at < ranges->list.count && ranges->list.items[at].start <= address
               ? &ranges->list.items[at]
               : NULL;
}

bool address_ranges_take(struct address_ranges *ranges, uint64_t start, uint64_t end,
                         struct address_range *taken)
{
    struct address_range *items = ranges->list.items;
    size_t at = first_ending_after(ranges, start);

    if (start >= end || at == ranges->list.count || items[at].start >= end)
        return false;
    *taken = items[at];
    ranges->list.count--;
    memmove(items + at, items + at + 1, (ranges->list.count - at) * sizeof *items);
    return true;
}

void address_ranges_put(struct address_ranges *ranges, struct address_range range)
{
    struct address_range replaced;

    while (address_ranges_take(ranges, range.start, range.end, &replaced))
        continue;

    size_t at = first_ending_after(ranges, range.start);
    *ARRAY_PUSH(&ranges->list) = range;

    struct address_range *items = ranges->list.items;
    memmove(items + at + 1, items + at, (ranges->list.count - 1 - at) * sizeof *items);
    items[at] = range;
}

void address_ranges_free(struct address_ranges *ranges)
{
    free(ranges->list.items);
    *ranges = (struct address_ranges){0};
}
