/* process_tree: the open descriptors of a process and its descendants, found by parent pid. */
#pragma once

#include "shared/proc/counter_sink.h"

/* Set `root_pid` and zero the rest. */
struct process_tree {
    int32_t root_pid;
    bool seen;  /* the root has been found, and started at `root_start_ticks` */
    bool ended; /* whatever has that pid from now on is another process */
    int64_t root_start_ticks;
};

/* Emits fds.process, if any descriptors can be counted. When the root ends it emits one 0, and
 * nothing after that. */
void process_tree_sample(struct process_tree *tree, const char *proc_dir,
                         const struct counter_sink *sink);
