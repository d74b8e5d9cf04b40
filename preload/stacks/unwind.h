/* unwind: walks the stack by .eh_frame, with a copy of libgcc's unwinder that shares no lock with
 * the program. */
#pragma once

#include "shared/base/common.h"

/* Calls `work`, and returns false if a fault cut it short. SIGSEGV must not be blocked. */
bool unwind_guarded(void (*work)(void *), void *argument);
/* For the fault handler: leaves the guarded work, or returns if this thread is in none. */
void unwind_escape(void);
/* Gives up to RECORD_MAX_FRAMES frames, none of them this library's, counting from 0 as it goes.
 * If `interrupted`, they start where the current signal arrived. A wrong table makes it fault. */
void unwind_stack(uint64_t *frames, size_t *count, bool interrupted);
