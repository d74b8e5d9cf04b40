/* host: the machine that a build ran on. Plain data, which is also stored in the journal. */
#pragma once

#include "shared/base/common.h"

struct host {
    double cores;          /* usable: the affinity mask, cut to the cgroup's quota; 0 if unknown */
    int64_t machine_cores; /* online, which is what the cpu.* percentages are of */
    int64_t memory_bytes;  /* usable: the machine's, cut to the cgroup's limit */
    int64_t machine_memory_bytes;
    char name[72];   /* each text is empty if unknown */
    char kernel[72]; /* the release, as `uname -r` */
    char architecture[24];
};

#define HOST_UNKNOWN                                             \
    {                                                            \
        .machine_cores = UNMEASURED, .memory_bytes = UNMEASURED, \
        .machine_memory_bytes = UNMEASURED                       \
    }
