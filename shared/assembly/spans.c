#include "shared/assembly/spans.h"

#include <stdlib.h>
#include <string.h>

static size_t first_ending_after(const struct spans *spans, uint64_t address)
{
    size_t low = 0, high = spans->list.count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (spans->list.items[middle].end > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

const struct span *spans_find(const struct spans *spans, uint64_t address)
{
    size_t at = first_ending_after(spans, address);

    return at < spans->list.count && spans->list.items[at].start <= address ? &spans->list.items[at]
                                                                            : NULL;
}

bool spans_take(struct spans *spans, uint64_t start, uint64_t end, struct span *taken)
{
    struct span *items = spans->list.items;
    size_t at = first_ending_after(spans, start);

    if (start >= end || at == spans->list.count || items[at].start >= end)
        return false;
    *taken = items[at];
    spans->list.count--;
    memmove(items + at, items + at + 1, (spans->list.count - at) * sizeof *items);
    return true;
}

void spans_put(struct spans *spans, struct span span)
{
    struct span replaced;

    while (spans_take(spans, span.start, span.end, &replaced))
        continue;

    size_t at = first_ending_after(spans, span.start);
    *ARRAY_PUSH(&spans->list) = span;

    struct span *items = spans->list.items;
    memmove(items + at + 1, items + at, (spans->list.count - 1 - at) * sizeof *items);
    items[at] = span;
}

void spans_free(struct spans *spans)
{
    free(spans->list.items);
    *spans = (struct spans){0};
}
