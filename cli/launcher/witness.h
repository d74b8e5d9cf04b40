/* witness: tells a signal that was sent to the launcher alone from one sent to its process group.
 *
 * The root is in that group too, and must not get a signal twice: a second SIGTERM cuts make's
 * clean-up short. The kernel does not say which kind a signal was, so an idle process in the group
 * is asked whether it got one as well. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct witness {
    pid_t pid; /* negative if it could not be started */
    int socket;
};

/* All signals must be blocked. */
void witness_start(struct witness *witness);
/* Whether the signal has reached it since the last time of asking. */
bool witness_got(const struct witness *witness, int signal);
/* For the new root to call: a Ctrl-C from before it existed must be passed on after all. */
void witness_forget(const struct witness *witness);
/* Tells it to leave, so that witness_stop need not wait. */
void witness_dismiss(const struct witness *witness);
void witness_stop(const struct witness *witness);
