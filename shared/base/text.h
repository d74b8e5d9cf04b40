/* text: makes a build's raw bytes safe to show. */
#pragma once

#include "shared/base/buffer.h"

/* Decodes the character at `text`, which is not at its NUL. Returns its length in bytes, or 0 if
 * it is not valid UTF-8. */
size_t text_decode(const char *text, uint32_t *code_point);
/* Appends the text with U+FFFD for each byte that is not valid UTF-8. */
void text_add_utf8(struct buffer *out, const char *text);
/* Appends the text with escapes such as \n and \x1b for all that a terminal would act on. */
void text_add_printable(struct buffer *out, const char *text);
/* The same, but newlines and tabs stay. */
void text_add_printable_lines(struct buffer *out, const char *text);
/* Appends the text as one word of a POSIX shell, quoted only if it needs it. */
void text_add_shell_word(struct buffer *out, const char *text);
/* The same in characters that text_add_printable_lines keeps: printf makes the others. */
void text_add_pastable_word(struct buffer *out, const char *text);
