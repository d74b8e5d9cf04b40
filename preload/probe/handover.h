/* handover: gives a root that cannot write its own trace to the stand-in (see stand_in.h). */
#pragma once

#include "preload/probe/launch.h"
#include "shared/signal_safe/executable.h"

/* Starts the stand-in in place of the launch's program, whose file is at `path`, if that needs one.
 * False if it was not started; an exec that succeeds does not return. */
bool handover_of_launch(const struct launch *launch, const char *path,
                        const struct executable *executable);
/* The same before main, for a new root that finds itself to be such a program. */
void handover_of_self(const char *path, char *const *argv);
