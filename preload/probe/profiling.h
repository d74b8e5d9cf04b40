/* profiling: the probe's side of the stacks library, which only a build that asks for it loads. */
#pragma once

#include "shared/base/common.h"

/* Starts the library, if this program was given it. */
void profiling_start(void);
/* Call it before the program ends, is replaced or may lose the journal. */
void profiling_flush(void);
/* Call it before a seccomp filter is installed. */
void profiling_stop(void);
/* An automatic root was loaded before there was a build, so it lacks the library. If it is to be
 * profiled, this executes it afresh with the library, and does not return. */
void profiling_restart_root(const char *path, char *const *argv, const char *ticket);
