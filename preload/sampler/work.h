/* work: what the sampler thread does, and how it is told to. */
#pragma once

#include "shared/signal_safe/ticket.h"

#include <stdatomic.h>

enum order {
    ORDER_NONE,
    ORDER_STARTING, /* the thread clears it once it has taken a sample, or has given up */
    ORDER_LEAVE,
    ORDER_CONCLUDE, /* take a last sample, and pause */
    ORDER_WRITE,    /* write the trace, and pause */
    ORDER_PAUSED,   /* set by the thread, which then waits for another order */
};

struct work {
    const struct ticket *ticket;
    int32_t *tid;
    atomic_int order; /* an enum order */
    void *bell;       /* the thread's, which it waits on in place of `order`; or NULL */
    atomic_bool awaits_bell;
    bool usable;       /* set before ORDER_STARTING is cleared: the thread is staying */
    bool has_launcher; /* set by ORDER_CONCLUDE */
    bool keep_journal; /* for ORDER_WRITE */
};

/* The thread's function; its argument is a struct work. All signals must be blocked. */
void *work_run(void *argument);
/* Sets the order, and wakes the thread. */
void work_order(struct work *work, enum order order);
/* For when there is no thread to ask. The caller closes it; negative on failure. */
int work_open_journal(const struct ticket *ticket);
