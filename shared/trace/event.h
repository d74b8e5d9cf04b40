/* event: the trace events that a whole trace and a stream of counters have in common.
 * What is returned is a new reference and never NULL: see mem_exhausted. */
#pragma once

#include "shared/base/json_value.h"
#include "shared/trace/format.h"

/* Where the machine's counters are drawn, and where the programs are. */
#define TRACE_SYSTEM_PID 1
#define TRACE_BUILD_PID 2

/* Each further host of a merged build has the next two. */
static inline int trace_system_pid(uint32_t host)
{
    return TRACE_SYSTEM_PID + 2 * (int)host;
}

static inline int trace_build_pid(uint32_t host)
{
    return TRACE_BUILD_PID + 2 * (int)host;
}

/* The system_profiler_metadata event: `version`, the user's keys and `start_time`, then what is
 * known of the host and the command. Those keys hold a colon, which a user's key cannot. */
json_t *trace_event_metadata(const struct build *build);
json_t *trace_event_summary(const struct build *build);
/* A value that is not finite is written as 0, since viewers cannot load it. */
json_t *trace_event_counter(const struct counter_kind *kind, int64_t time_us, double value);
json_t *trace_counter_value(const struct counter_kind *kind, double value);
