/* message: lines for the user on stderr. */
#pragma once

#include "shared/base/common.h"

struct build;

/* Prints "proctrace: " and the text, with control characters made visible. */
void message_print(const char *format, ...) PRINTF_LIKE(1, 2);
/* A line for each, from a command whose output has no place for them. */
void message_print_warnings(const struct build *build);
