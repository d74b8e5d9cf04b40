#include "cli/analysis/replay_heap.h"

#include <math.h>
#include <stdlib.h>

static bool comes_before(struct heap_entry a, struct heap_entry b)
{
    return a.key < b.key || (a.key == b.key && a.id < b.id);
}

void heap_push(struct heap *heap, double key, uint32_t id)
{
    struct heap_entry entry = {key, id};
    size_t at = heap->entries.count;

    *ARRAY_PUSH(&heap->entries) = entry;
    struct heap_entry *items = heap->entries.items;
    for (; at > 0 && comes_before(entry, items[(at - 1) / 2]); at = (at - 1) / 2)
        items[at] = items[(at - 1) / 2];
    items[at] = entry;
}

double heap_lowest(const struct heap *heap)
{
    return heap->entries.count > 0 ? heap->entries.items[0].key : (double)INFINITY;
}

uint32_t heap_pop(struct heap *heap)
{
    struct heap_entry *items = heap->entries.items;
    size_t count = --heap->entries.count, at = 0;
    uint32_t id = items[0].id;

    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        if (child + 1 < count && comes_before(items[child + 1], items[child]))
            child++;
        if (!comes_before(items[child], items[count]))
            break;
        items[at] = items[child];
    }
    items[at] = items[count];
    return id;
}

void heap_free(struct heap *heap)
{
    free(heap->entries.items);
    *heap = (struct heap){0};
}
