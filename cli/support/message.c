#include "cli/support/message.h"

#include "shared/base/text.h"
#include "shared/model/build.h"

#include <stdarg.h>
#include <stdio.h>

void message_print(const char *format, ...)
{
    char text[8192];
    struct buffer line = {0};
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    text_add_printable(&line, text);
    fprintf(stderr, "proctrace: %s\n", buffer_text(&line));
    buffer_free(&line);
}

void message_print_warnings(const struct build *build)
{
    for (size_t i = 0; i < build->warnings.count; i++)
        message_print("warning: %s", build->warnings.items[i]);
}
