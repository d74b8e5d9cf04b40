/* unwind_quick: walks a stack of ordinary x86-64 frames by rules that it keeps, one for each return
 * address, so that the tables are read once. Nothing here locks or allocates. */
#pragma once

#include "shared/base/common.h"

/* Like unwind_stack for a stack that was not interrupted. Returns false, with part of the frames,
 * if one of them needs the full unwinder, as all do on other processors. */
bool unwind_quick(uint64_t *frames, size_t *count);
