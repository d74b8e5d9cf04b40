/* threads: brings each new thread into the profile. */
#pragma once

#include "shared/base/common.h"

void threads_start(void);
/* Whether the stack in use is large enough to unwind on. */
bool threads_have_room(void);
