/* error: a failure's cause in words, carried to the one place that prints it. Never allocates. */
#pragma once

#include "shared/base/common.h"

struct error {
    char message[1024];
};

/* Both yield false, so that a failing function can end with them. They are macros so that static
 * analysis sees this. The second appends ": " and the text of errno. */
#define error_set(err, ...) (error_format(err, __VA_ARGS__), error_failure())
#define error_from_errno(err, ...) (error_format_with_errno(err, __VA_ARGS__), error_failure())

void error_format(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_format_with_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

static inline bool error_failure(void)
{
    return false;
}
