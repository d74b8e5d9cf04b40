/* lanes: what a viewer draws besides the programs, such as who ran on each CPU. They are written to
 * a trace, and no analysis reads them. */
#pragma once

#include "shared/base/memory.h"

/* Those on one lane are nested or apart, and one that encloses another comes before it. */
struct lane_slice {
    const char *name, *category;
    int64_t start_ns, end_ns; /* since the start of the trace */
    uint32_t lane;            /* an index */
    int32_t tid;              /* the thread that ran; 0 to leave it out */
};

struct lanes {
    ARRAY(const char *) names; /* from top to bottom */
    ARRAY(struct lane_slice) slices;
};
