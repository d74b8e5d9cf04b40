/* order: whether anything makes one program wait for another, in every run of the build.
 *
 * The edges cannot say, as they also hold what merely happened to work, such as reading a file.
 * This asks only the nearest program above both: what it was told, and what it was seen to do. */
#pragma once

#include "shared/graph/graph.h"

enum order_kind {
    ORDER_UNKNOWN,
    ORDER_FIXED,
    ORDER_NONE_SEEN,     /* they were started to run side by side */
    ORDER_NONE_DECLARED, /* the whole graph of their scheduler is known, and does not order them */
};

struct order {
    enum order_kind kind;
    uint32_t scheduler;   /* the nearest program above both, or NO_PROGRAM */
    uint32_t branches[2]; /* its children that lead to each of the two */
};

static inline bool order_is_none(const struct order *order)
{
    return order->kind == ORDER_NONE_SEEN || order->kind == ORDER_NONE_DECLARED;
}

/* Set `graph`, and zero the rest. Questions about one later program share a search, so ask them
 * together. After ORDER_MAX_VISITS in all, it no longer says that two lack an order. */
struct order_search {
    const struct graph *graph;
    uint32_t *visited_in; /* by target: the last search that reached it */
    uint32_t search, start;
    ARRAY(uint32_t) queue;
    size_t next; /* in the queue */
    int64_t visits;
};

#define ORDER_MAX_VISITS 200000000

struct order order_between(struct order_search *search, uint32_t one, uint32_t other);
void order_search_free(struct order_search *search);
