/* ranking: the few largest of many, without sorting them all. Set `limit` and zero the rest. */
#pragma once

#include "shared/base/memory.h"

struct rank {
    int64_t value;
    size_t index;
};

struct ranking {
    size_t limit;
    ARRAY(struct rank) top; /* once finished: the largest first, and equals by index */
    int64_t to_beat;
};

/* Offer indexes in rising order. A value that is not above 0 is left out. */
void ranking_offer(struct ranking *ranking, size_t index, int64_t value);
void ranking_finish(struct ranking *ranking);
void ranking_free(struct ranking *ranking);
/* Whether the index is in a finished ranking. */
bool ranking_has(const struct ranking *ranking, size_t index);
