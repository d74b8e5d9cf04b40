/* idleness: for how long a step had used no CPU when it ended, or when the trace did. */
#pragma once

#include "shared/graph/steps.h"

/* It goes by the samples, so it is up to two seconds too long or too short. */
int64_t step_idle_us(const struct build *build, const struct steps *steps, uint32_t step);
/* The youngest of its programs that lasted to its end, which is the one that the rest wait for. */
const struct program *step_last_program(const struct build *build, const struct steps *steps,
                                        uint32_t step);
