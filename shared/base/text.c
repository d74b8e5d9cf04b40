#include "shared/base/text.h"

#include <string.h>

size_t text_decode(const char *text, uint32_t *code_point)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;

    *code_point = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return 0;

    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    uint32_t value = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3fU);
    }
    if (value < smallest[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
        return 0;
    *code_point = value;
    return length;
}

void text_add_utf8(struct buffer *out, const char *text)
{
    const char *valid = text;
    uint32_t code_point;

    while (*text) {
        size_t length = text_decode(text, &code_point);

        if (length == 0) {
            buffer_append(out, valid, (size_t)(text - valid));
            buffer_add(out, "\xef\xbf\xbd");
            valid = text + 1;
        }
        text += MAX_OF(length, 1);
    }
    buffer_append(out, valid, (size_t)(text - valid));
}

/* C1 controls, line separators and the marks that reverse the direction of text. */
static bool is_wide_control(uint32_t code_point)
{
    return (code_point >= 0x80 && code_point < 0xa0) ||
           (code_point >= 0x2028 && code_point <= 0x202e) ||
           (code_point >= 0x2066 && code_point <= 0x2069);
}

static void add_printable(struct buffer *out, const char *text, bool keeps_lines)
{
    while (*text) {
        uint32_t code_point;
        size_t length = text_decode(text, &code_point);

        if (keeps_lines && (*text == '\n' || *text == '\t'))
            buffer_add_char(out, *text);
        else if (*text == '\n' || *text == '\t')
            buffer_add(out, *text == '\n' ? "\\n" : "\\t");
        else if (length == 0 || code_point < 0x20 || code_point == 0x7f)
            buffer_printf(out, "\\x%02x", (unsigned char)*text);
        else if (is_wide_control(code_point))
            buffer_printf(out, "\\u%04x", code_point);
        else
            buffer_append(out, text, length);
        text += MAX_OF(length, 1);
    }
}

void text_add_printable(struct buffer *out, const char *text)
{
    add_printable(out, text, false);
}

void text_add_printable_lines(struct buffer *out, const char *text)
{
    add_printable(out, text, true);
}

void text_add_shell_word(struct buffer *out, const char *text)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+=%@:,./";

    if (*text && text[strspn(text, plain)] == '\0') {
        buffer_add(out, text);
        return;
    }
    buffer_add_char(out, '\'');
    for (; *text; text++) {
        if (*text == '\'')
            buffer_add(out, "'\\''");
        else
            buffer_add_char(out, *text);
    }
    buffer_add_char(out, '\'');
}

void text_add_pastable_word(struct buffer *out, const char *text)
{
    struct buffer word = {0};

    /* Any such character has made it quote the word. */
    text_add_shell_word(&word, text);
    for (const char *at = word.data; *at;) {
        uint32_t code_point;
        size_t length = text_decode(at, &code_point);

        if (length > 0 && (code_point >= 0x20 || *at == '\n' || *at == '\t') &&
            code_point != 0x7f && !is_wide_control(code_point))
            buffer_append(out, at, length);
        else
            for (size_t i = 0; i < MAX_OF(length, 1); i++)
                buffer_printf(out, "'\"$(printf '\\%03o')\"'", (unsigned char)at[i]);
        at += MAX_OF(length, 1);
    }
    buffer_free(&word);
}
