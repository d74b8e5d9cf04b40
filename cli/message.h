/* message: one line for the user on stderr. */
#pragma once

#include "shared/base/common.h"

/* Prints "proctrace: " and the text, with control characters made visible. */
void message_print(const char *format, ...) PRINTF_LIKE(1, 2);
