/* root: the duties of a build's first process. Elsewhere these calls do nothing. */
#pragma once

#include "shared/signal_safe/ticket.h"

/* For a process outside any build: starts a trace if the program should be a root. One that has
 * lost its build is not `outermost`, and must be a root by name. */
bool root_begin(const char *path, char *const *argv, bool outermost, char ticket[TICKET_MAX_SIZE]);
/* Whether the program is one that starts a trace when it is in no build. */
bool root_is_named(const char *path, char *const *argv);
/* Starts the sampler thread. */
void root_start(void);
bool root_is_caller(void);
/* Take the sampler thread away for a call that would notice it. */
void root_park(void);
void root_resume(void);
/* In a program that would notice the thread after fork, it stays away until the next wait. */
void root_before_wait(void);
void root_after_wait(void);
/* The request to stop whose handler is running in the middle of a wait, or 0. */
int root_signal_that_broke_wait(void);
void root_finish(bool may_live);
