/* buffer: growable text or bytes on the heap. All zeros is an empty one. */
#pragma once

#include "shared/base/common.h"

struct buffer {
    char *data; /* NUL-terminated once anything was appended */
    size_t size;
    size_t capacity;
};

void buffer_append(struct buffer *buffer, const void *bytes, size_t size);
void buffer_add(struct buffer *buffer, const char *text);
void buffer_add_char(struct buffer *buffer, char byte);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
/* Shortens the contents to `size` bytes and keeps the storage. */
void buffer_truncate(struct buffer *buffer, size_t size);
/* Never NULL. Valid until the buffer next changes. */
const char *buffer_text(const struct buffer *buffer);
void buffer_free(struct buffer *buffer);
