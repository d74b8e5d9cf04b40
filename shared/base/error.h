/* error: a failure's cause in words, carried to the one place that prints it. Never allocates. */
#pragma once

#include "shared/base/common.h"

struct error {
    char message[1024];
};

/* Both return false, so that a failing function can end with them. */
bool error_set(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
/* Appends ": " and the text of errno. */
bool error_from_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
