#include "cli/symbols/library/spans.h"

static int by_start(const void *left, const void *right)
{
    const struct span *a = left, *b = right;

    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(b->rank, a->rank);
}

void spans_sort(struct spans *spans)
{
    uint64_t reach = 0;

    mem_sort(spans->items, spans->count, sizeof *spans->items, by_start);
    for (size_t i = 0; i < spans->count; i++) {
        reach = MAX_OF(reach, spans->items[i].end);
        spans->items[i].reach = reach;
    }
}

const struct span *spans_find(const struct spans *spans, uint64_t address)
{
    size_t low = 0, high = spans->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (spans->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    while (low-- > 0 && spans->items[low].reach > address)
        if (spans->items[low].end > address)
            return &spans->items[low];
    return NULL;
}
