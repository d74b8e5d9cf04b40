#include "shared/base/buffer.h"

#include "shared/base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void reserve(struct buffer *buffer, size_t extra)
{
    if (buffer->data && buffer->capacity - buffer->size > extra)
        return;
    buffer->capacity = MAX_OF(2 * buffer->capacity, buffer->size + extra + 64);
    buffer->data = mem_resize(buffer->data, buffer->capacity, 1);
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t size)
{
    reserve(buffer, size);
    if (size > 0)
        memcpy(buffer->data + buffer->size, bytes, size);
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
}

void buffer_add(struct buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

void buffer_add_char(struct buffer *buffer, char byte)
{
    buffer_append(buffer, &byte, 1);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    size_t length = 0;

    do {
        va_list args;

        reserve(buffer, length);
        va_start(args, format);
        int written =
            vsnprintf(buffer->data + buffer->size, buffer->capacity - buffer->size, format, args);
        va_end(args);
        length = (size_t)MAX_OF(written, 0);
    } while (length >= buffer->capacity - buffer->size);
    buffer->size += length;
}

void buffer_truncate(struct buffer *buffer, size_t size)
{
    if (size < buffer->size) {
        buffer->size = size;
        buffer->data[size] = '\0';
    }
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}
