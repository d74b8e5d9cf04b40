/* clock: the system's clocks in nanoseconds. */
#pragma once

#include "shared/base/timespec.h"

#include <time.h>

/* UNMEASURED if the clock cannot be read, as for a process that has gone. */
static inline int64_t clock_ns(clockid_t clock)
{
    struct timespec now;

    return clock_gettime(clock, &now) == 0 ? timespec_ns(now) : UNMEASURED;
}

static inline struct timespec clock_timespec(int64_t ns)
{
    return (struct timespec){.tv_sec = ns / NS_PER_S, .tv_nsec = ns % NS_PER_S};
}
