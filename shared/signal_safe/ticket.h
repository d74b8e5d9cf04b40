/* ticket: what a process needs to take part in a traced build. It travels in the environment as
 * "NUMBER:NUMBER:...:/path/of/journal". Readers skip numbers that they do not know. */
#pragma once

#include "shared/base/common.h"

#define TICKET_VARIABLE "PROCTRACE_JOURNAL"
/* Carries a ticket into a child whose environment had none. The child's probe removes it, and the
 * last LD_PRELOAD with it. */
#define TICKET_HIDDEN_VARIABLE "PROCTRACE_HIDDEN"

enum {
    TICKET_MAX_SIZE = 1024
};

#define TICKET_USUAL_DETAIL_LIMIT GIB
/* In a journal this many times its limit, not even programs are recorded. */
#define TICKET_FULL_LIMIT_FACTOR 4

enum ticket_flag {
    TICKET_FILES = 2, /* record file use */
    TICKET_COMPILER_TRACES = 4,
};

/* Which call stacks to sample. A zero stands for none, or for no limit. */
struct ticket_profile {
    int64_t cpu_hz;
    int64_t heap_bytes;
    int64_t duration_ms; /* from the build's start */
    char only[128];      /* globs for the names of programs; empty for all */
};

struct ticket {
    int32_t root_pid;
    uint32_t root_pid_space;
    int32_t root_session; /* as getsid gave it; 0 if unknown */
    uint32_t flags;
    int64_t interval_ns;
    int64_t start_time_ns; /* since the epoch */
    struct ticket_profile profile;
    /* In a journal larger than this, files, stacks and most samples are no longer recorded. */
    int64_t detail_limit_bytes;
    const char *journal;
};

/* Reads of sources stop first, which leaves room for the records that dependencies rest on. */
static inline int64_t ticket_reads_limit(int64_t detail_limit_bytes)
{
    return detail_limit_bytes - detail_limit_bytes / 4;
}

static inline bool ticket_wants_stacks(const struct ticket_profile *profile)
{
    return profile->cpu_hz || profile->heap_bytes;
}

/* `journal` will point into `text`. */
bool ticket_parse(const char *text, struct ticket *ticket);
/* False if it does not fit. */
bool ticket_format(const struct ticket *ticket, char text[TICKET_MAX_SIZE]);
