/* thinning: leaves out of a trace the points of counters that say little. */
#pragma once

#include "shared/model/build.h"

/* Every peak stays, and so does all that a finding is worked out from. */
void thinning_apply(struct build *build, int64_t interval_us);
