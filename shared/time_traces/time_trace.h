/* time_trace: reads one time trace of Clang or lld, as a stream of events. */
#pragma once

#include "shared/base/pool.h"

#define TIME_TRACE_MAX_BYTES GIB

enum time_trace_fault {
    TIME_TRACE_WHOLE,
    TIME_TRACE_MISSING,
    TIME_TRACE_STALE, /* for the caller to say */
    TIME_TRACE_CUT,
    TIME_TRACE_FOREIGN,
    TIME_TRACE_TOO_LARGE,
    TIME_TRACE_FAULT_COUNT,
};

struct time_event {
    const char *name, *detail; /* interned; `detail` may be empty */
    int64_t start_us, end_us;
};

struct time_trace {
    ARRAY(struct time_event) events; /* of the main thread: by start, the enclosing one first */
    ARRAY(struct time_event) totals; /* its own sums by name, each from 0 */
    int64_t start_time_us;           /* since the epoch; 0 if it does not say */
    struct pool pool;
};

/* Free the trace whatever the result. */
enum time_trace_fault time_trace_read(const char *path, struct time_trace *trace);
void time_trace_free(struct time_trace *trace);
