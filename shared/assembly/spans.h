/* spans: ranges of addresses that do not overlap, in order. All zeros is an empty set. */
#pragma once

#include "shared/base/memory.h"

struct span {
    uint64_t start, end;
    uint64_t load_bias; /* of a module */
    uint32_t owner;     /* the index of a module or an allocation */
};

struct spans {
    ARRAY(struct span) list;
};

/* The span that holds the address, or NULL. */
const struct span *spans_find(const struct spans *spans, uint64_t address);
/* Takes out the first span that overlaps the range, whole. False if none does. */
bool spans_take(struct spans *spans, uint64_t start, uint64_t end, struct span *taken);
/* Adds a span that is not empty, in place of any that it overlaps. */
void spans_put(struct spans *spans, struct span span);
void spans_free(struct spans *spans);
