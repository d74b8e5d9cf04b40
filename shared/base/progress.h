/* progress: is told now and then how far a long job has come. */
#pragma once

#include "shared/base/common.h"

struct progress {
    void (*report)(void *context, const char *stage, size_t done, size_t total);
    void *context;
};

/* `progress` may be NULL. */
static inline void progress_report(const struct progress *progress, const char *stage, size_t done,
                                   size_t total)
{
    if (progress && progress->report)
        progress->report(progress->context, stage, done, total);
}
