/* machine_load: how busy the whole machine was while a build ran. */
#pragma once

#include "shared/model/build.h"

/* The mean of a counter whose points are each of the time since the one before, with each held to
 * `most`. The time between invocations is left out. 0 if there is no such counter. */
double machine_load_mean(const struct build *build, const char *name, double most);
/* Of all its cores. Time that a hypervisor withheld is not counted. */
double machine_load_percent(const struct build *build);
/* Whether the trace lacks so much of the build's CPU time that the rest would pass for others'. */
bool machine_load_hides_build(const struct build *build);
