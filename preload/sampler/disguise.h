/* disguise: hides the sampler thread from the malloc of GNU make.
 *
 * make's handler for Ctrl-C allocates. It gets away with that alone, since glibc takes no lock in a
 * process with one thread. With ours beside it, a signal that lands in malloc would hang it. */
#pragma once

#include "shared/base/common.h"

/* Ask before the thread is started. */
bool disguise_is_wanted(void);
/* While it is on, the sampler thread must use nothing of libc's that locks. */
void disguise_set(bool on);
