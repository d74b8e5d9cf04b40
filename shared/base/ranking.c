#include "shared/base/ranking.h"

#include <stdlib.h>

static int compare_ranks(const void *left, const void *right)
{
    const struct rank *a = left;
    const struct rank *b = right;

    return a->value != b->value ? COMPARE(b->value, a->value) : COMPARE(a->index, b->index);
}

void ranking_finish(struct ranking *ranking)
{
    mem_sort(ranking->top.items, ranking->top.count, sizeof *ranking->top.items, compare_ranks);
    if (ranking->top.count > ranking->limit) {
        ranking->top.count = ranking->limit;
        ranking->to_beat = ranking->top.items[ranking->limit].value;
    }
}

void ranking_offer(struct ranking *ranking, size_t index, int64_t value)
{
    if (value <= ranking->to_beat)
        return;
    *ARRAY_PUSH(&ranking->top) = (struct rank){value, index};
    if (ranking->top.count / 2 > ranking->limit)
        ranking_finish(ranking);
}

void ranking_free(struct ranking *ranking)
{
    free(ranking->top.items);
}

bool ranking_has(const struct ranking *ranking, size_t index)
{
    for (size_t i = 0; i < ranking->top.count; i++)
        if (ranking->top.items[i].index == index)
            return true;
    return false;
}
