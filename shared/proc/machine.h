/* machine: every counter of the machine and of the caller's cgroup, sample by sample.
 *
 * This runs on the sampler thread, inside someone else's process: it never uses malloc, stdio
 * streams, opendir or the locale, and needs little stack. It keeps its files open between samples,
 * and opens them afresh each time when descriptors run short. */
#pragma once

#include "shared/model/host.h"
#include "shared/proc/counter_sink.h"

struct machine_options {
    const char *proc_dir; /* "/proc"; need not exist */
    long page_size;
    bool extended; /* add available memory, OOM kills and the cgroup to Fuchsia's counters */
};

struct machine;

/* NULL if there is no memory for it. */
struct machine *machine_open(const struct machine_options *options);
/* Emits what can be read now; rates are over the time since the sample before. */
void machine_sample(struct machine *machine, int64_t now_ns, const struct counter_sink *sink);
/* Fills what can be found out, and leaves the rest as in HOST_UNKNOWN. */
void machine_describe(struct machine *machine, struct host *host);
void machine_close(struct machine *machine);
