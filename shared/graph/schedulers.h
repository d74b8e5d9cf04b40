/* schedulers: the limits under which a scheduler ran its children, and how well we know what they
 * waited for. Schedulers and their children go by their first program's index.
 *
 * The cores that the build had are its `host.cores`, which allows for `taskset` inside the command.
 */
#pragma once

#include "shared/graph/graph.h"

/* For a trace that does not say, it is what the command line shows, or else JOBS_UNKNOWN. */
struct job_limit scheduler_jobs(const struct graph *graph, uint32_t scheduler);
/* Fewer than the build's if it alone was pinned; 0 if unknown. */
double scheduler_cores(const struct graph *graph, uint32_t scheduler);
/* With GRAPH_DECLARED, the edges hold all that its children waited for, apart from pools. */
enum graph_state scheduler_graph_state(const struct graph *graph, uint32_t scheduler);
/* The index in the build's `declared.pools` of the pool that a child ran in, or NO_JOB_POOL. For a
 * step, pass its `first`. No two schedulers share a pool. */
uint32_t scheduler_pool_of(const struct graph *graph, uint32_t child);
/* The build tool's word for the target that its child made; NULL if there is none. */
const char *scheduler_target_name(const struct graph *graph, uint32_t child);
