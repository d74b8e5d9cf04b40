/* sampling: appends the machine's counters and the build's live processes to a journal, on time.
 * The root's sampler thread runs it, or else the launcher. Never uses malloc. */
#pragma once

#include "shared/journal/record.h"
#include "shared/signal_safe/ticket.h"

enum {
    SAMPLING_NAMED_SLOTS = 512
};

struct sampling {
    const struct ticket *ticket;
    struct record_origin origin;
    int journal_fd;
    struct machine *machine; /* each may be NULL */
    struct poller *poller;
    int64_t next_sample_ns, sampled_ns;
    int64_t sample_size;                  /* of the last, in bytes */
    int64_t active_ns;                    /* when the build was last found at work */
    int64_t marked_ns, marked_cpu_ns;     /* a recent time, and the build's CPU time by then */
    int64_t bytes_since_mark;             /* that the build has added to the journal */
    int64_t journal_size;                 /* after the last look at the build */
    bool is_full;                         /* the journal is too large for any more */
    int64_t counted_cpu_ns;               /* of the calling thread */
    bool has_doubted_memory;              /* and has said so in the journal */
    bool has_hurried, has_priority;       /* the thread asked for prompt turns; it was raised */
    bool has_lost_records;                /* and the journal does not say so yet */
    uint32_t named[SAMPLING_NAMED_SLOTS]; /* ids of the counters that the journal has names for */
};

/* All calls must come from one thread. The ticket and the descriptor must outlive it.
 * `counted_cpu_ns` is the thread's CPU time that is not to count as the cost of sampling. */
void sampling_open(struct sampling *sampling, const struct ticket *ticket, int journal_fd,
                   int64_t counted_cpu_ns);
/* Does what is due, and returns the monotonic time at which to call again. */
int64_t sampling_step(struct sampling *sampling);
/* Leaves out a child of the root that is ours, and no part of the build. */
void sampling_overlook(struct sampling *sampling, int32_t pid);
/* For when the probe rings the bell (see bell.h). The next step is then due. */
void sampling_alert(struct sampling *sampling);
/* Takes the last sample, unless the build was so short that the first will do. */
void sampling_conclude(struct sampling *sampling);
void sampling_close(struct sampling *sampling);
