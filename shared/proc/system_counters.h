/* system_counters: the formulas that turn two states of the machine into counters. */
#pragma once

#include "shared/proc/emitter.h"
#include "shared/proc/system_state.h"

/* `before` is all zeros for the first sample. */
void system_counters_emit(const struct emitter *emitter, const struct machine_options *options,
                          const struct system_state *before, const struct system_state *now);
