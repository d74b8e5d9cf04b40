/* delays: how long a build's steps were held up, for the findings that blame the machine. */
#pragma once

#include "cli/answers/findings/context.h"

enum {
    HELD_UP_PERCENT = 10,
};

/* Time that the steps lost, weighted so that it is a part of the build's wall time. */
struct delay {
    int64_t total_us, worst_us;
    uint32_t worst; /* the step that lost the most */
};

struct delays {
    struct delay queued;  /* runnable, without a core */
    struct delay blocked; /* neither running nor runnable, and not in `sleep` */
    struct delay on_disk; /* blocked, in steps that read or wrote storage */
    struct delay off_cpu; /* queued or blocked */
    int64_t running_us;
    double runnable_us; /* running or queued, unweighted */
    double read_bytes, write_bytes;
};

struct delays delays_measure(const struct finding_context *context);
/* That percentage of the build's wall time. */
int64_t share_of_wall_us(const struct finding_context *context, double percent);
/* Adds a finding that gives the cause, the time lost and the step that lost the most. */
struct finding *delays_add_finding(struct finding_context *context, const char *kind,
                                   const char *cause, const struct delay *delay, int64_t lost_us);

/* Returns whether want of memory held the build up, even if an OOM kill has already said so. */
bool find_memory_stalls(struct finding_context *context, const struct delays *delays);
