/* system_counters: the formulas that turn two states of the machine into counters. */
#pragma once

#include "shared/proc/emitter.h"
#include "shared/proc/system_state.h"

/* `before` is all zeros for the first sample. The options are those of machine.h. */
void system_counters_emit(const struct emitter *emitter, long page_size, bool extended,
                          const struct system_state *before, const struct system_state *now);
