/* poller: watches the build's live processes in /proc. It is the only witness of those that cannot
 * report themselves, and gives the memory and CPU time of all while they run. Never uses malloc. */
#pragma once

#include "shared/journal/record.h"
#include "shared/signal_safe/ticket.h"

struct poll_totals {
    int64_t memory_bytes; /* with each page counted once */
    bool is_memory_unsure;
    int64_t cpu_ns; /* of the live processes, so it falls when one ends */
    int64_t fds;    /* or UNMEASURED */
};

struct poller;

/* NULL if /proc is missing, or shows another pid namespace. The ticket must outlive it. */
struct poller *poller_open(const struct ticket *ticket, const struct record_origin *origin,
                           int journal_fd);
/* Looks for new processes, and at the known ones: all of them if `totals` is wanted, else only
 * those that cannot report themselves. */
void poller_run(struct poller *poller, struct poll_totals *totals);
void poller_overlook(struct poller *poller, int32_t pid);
/* A build tool that cannot report itself is about to start. */
void poller_alert(struct poller *poller);
/* When to run again for the sake of those that cannot report themselves; INT64_MAX if none lives.
 */
int64_t poller_next_ns(const struct poller *poller);
void poller_close(struct poller *poller);
