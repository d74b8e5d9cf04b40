#include "shared/base/heap.h"

#include <stdlib.h>

void heap_push(struct heap *heap, int64_t key, uint32_t value)
{
    size_t slot = heap->nodes.count;

    (void)ARRAY_PUSH(&heap->nodes);
    for (; slot > 0 && heap->nodes.items[(slot - 1) / 2].key > key; slot = (slot - 1) / 2)
        heap->nodes.items[slot] = heap->nodes.items[(slot - 1) / 2];
    heap->nodes.items[slot] = (struct heap_item){key, value};
}

struct heap_item heap_pop(struct heap *heap)
{
    struct heap_item *items = heap->nodes.items;
    struct heap_item lowest = items[0];
    size_t count = --heap->nodes.count;
    size_t slot = 0;

    for (size_t child = 1; child < count; slot = child, child = 2 * child + 1) {
        child += child + 1 < count && items[child + 1].key < items[child].key;
        if (items[child].key >= items[count].key)
            break;
        items[slot] = items[child];
    }
    items[slot] = items[count];
    return lowest;
}

bool heap_has_up_to(const struct heap *heap, int64_t limit)
{
    return heap->nodes.count > 0 && heap->nodes.items[0].key <= limit;
}

void heap_free(struct heap *heap)
{
    free(heap->nodes.items);
    *heap = (struct heap){0};
}
