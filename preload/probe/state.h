/* state: all that the probe knows about its own process.
 *
 * A vfork child shares it with its parent, so it is written only at start-up, in the child of a
 * real fork, and when a seccomp filter is installed. */
#pragma once

#include "shared/journal/record.h"
#include "shared/signal_safe/child_env.h"
#include "shared/signal_safe/ticket.h"

struct probe_state {
    bool started;           /* until the constructor has run, wrappers only forward */
    bool forked;            /* this process has not called exec since its fork */
    struct preload preload; /* its ticket is NULL outside a build */
    struct ticket ticket;
    struct record_origin origin; /* stale in a child that our fork wrapper did not make */
    int64_t start_ns;
    int64_t start_cost_ns;
    int64_t start_max_rss_bytes;
    int64_t start_sleep_count;
    int32_t sampler_tid; /* 0 if this process has no sampler thread */
    char *library, *ticket_variable;
};

extern struct probe_state probe __attribute__((visibility("hidden")));

static inline bool probe_is_recording(void)
{
    return probe.preload.ticket && !probe.preload.confined;
}
