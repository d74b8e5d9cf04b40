/* running: what still runs in a journal that is being followed. It is cheap in a
 * build of any size. */
#pragma once

#include "shared/assembly/assemble.h"

/* What the processes that have ended below one did. */
struct ended_below {
    int64_t cpu_us;
    int64_t last_end_us;
};

/* It belongs to one assembly. All zeros is a new one. */
struct running {
    struct build build;              /* of the living processes alone, not yet named or masked */
    const struct ended_below *ended; /* by program of that build */
    const char *output;              /* as in `journal_facts` */
    int64_t cpu_us;                  /* of the whole build so far */
    size_t done_count;               /* of the processes that a scheduler started */
    /* The rest is private. */
    ARRAY(struct ended_below) tallies; /* by process */
    ARRAY(uint32_t) unsettled;
    int64_t settled_cpu_us;
};

/* Renews it after a feed. Its texts stay the assembly's. */
void running_update(struct running *running, const struct assembly *assembly);
void running_free(struct running *running);
