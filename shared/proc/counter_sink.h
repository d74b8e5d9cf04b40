/* counter_sink: receives each value of a sample. */
#pragma once

#include "shared/model/counter.h"

/* The kind and its texts are valid during the call only. */
struct counter_sink {
    void (*emit)(void *context, const struct counter_kind *kind, double value);
    void *context;
};
