/* discovery: lists the processes that are new on the machine, at a cost that follows how many were
 * started and not how many there are. Never allocates. */
#pragma once

#include "shared/base/common.h"

struct discovery {
    int proc_fd;
    int last_pid_fd;
    int32_t marks[2]; /* the last pid given out at the last thorough call, and at the one before */
    int32_t quick_marks[2]; /* the same for calls of any kind */
};

/* The first call will cover every process started since `first_pid`, and perhaps others. */
void discovery_open(struct discovery *discovery, int proc_fd, int32_t first_pid);
/* Visits parents before their children, and may visit a process in more than one call. A
 * quick call may leave a process whose fork was slow to the next thorough one. */
void discovery_run(struct discovery *discovery, bool is_quick,
                   void (*visit)(void *context, int32_t pid), void *context);
void discovery_close(struct discovery *discovery);
