/* progress: is told now and then how far a long job has come. */
#pragma once

#include "shared/base/common.h"

struct progress {
    void (*report)(void *context, const char *stage, size_t done, size_t total);
    void *context;
};
