/* timespec: a clock's or a file's time in nanoseconds. Safe in the probe. */
#pragma once

#include "shared/base/common.h"

#include <time.h>

/* A file may be dated beyond what fits; such a time wraps around. */
static inline int64_t timespec_ns(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_nsec);
}
