/* signals: shares SIGURG, for ticks, and SIGSEGV, for the unwinder's faults, with the program,
 * which is shown the actions and masks that it set. */
#pragma once

#include "shared/base/common.h"

void signals_start(void);
/* Lets ticks reach a thread that was born with all signals blocked. */
void signals_begin_thread(void);
void signals_after_fork(void);
/* Gives both signals back. */
void signals_stop(void);
/* Whether a fault would come to our handler. */
bool signals_catch_faults(void);
