/* log: diagnostics for those who set PROCTRACE_LOG, since the libraries never print.
 * Never allocates. */
#pragma once

#include "shared/base/common.h"

/* Reads PROCTRACE_LOG now, as the program may change its environment or its folder later. */
void log_init(void);
void log_line(const char *format, ...) PRINTF_LIKE(1, 2);
