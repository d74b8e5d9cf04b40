#include "shared/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_format(struct error *err, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
}

void error_format_with_errno(struct error *err, const char *format, ...)
{
    int cause = errno;
    char context[sizeof err->message - 128]; /* a long path must leave room for the cause */
    va_list args;

    va_start(args, format);
    vsnprintf(context, sizeof context, format, args);
    va_end(args);
    error_format(err, "%s: %s", context, strerror(cause));
    errno = cause;
}
