#include "shared/base/json_value.h"

#include "shared/base/memory.h"
#include "shared/base/text.h"

#include <string.h>

json_t *json_checked(json_t *value)
{
    if (!value)
        mem_exhausted();
    return value;
}

json_t *json_of_text(const char *text)
{
    json_t *string = json_string(text);

    if (!string) {
        struct buffer valid = {0};

        text_add_utf8(&valid, text);
        string = json_string(buffer_text(&valid));
        buffer_free(&valid);
    }
    return json_checked(string);
}

void json_put(json_t *object, const char *key, json_t *value)
{
    struct buffer valid = {0};

    text_add_utf8(&valid, key);
    if (json_object_set_new_nocheck(object, buffer_text(&valid), value) != 0)
        mem_exhausted();
    buffer_free(&valid);
}

void json_push(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) != 0)
        mem_exhausted();
}

static int append(const char *bytes, size_t size, void *buffer)
{
    buffer_append(buffer, bytes, size);
    return 0;
}

void json_add_value(struct buffer *out, json_t *value, size_t flags)
{
    if (json_dump_callback(value, append, out, flags | JSON_ENCODE_ANY) != 0)
        mem_exhausted();
    json_decref(value);
}

/* Nearly all text needs no escape. That is copied, which is several times as fast as Jansson's
 * decoding of each character. */
void json_add_string(struct buffer *out, const char *text, size_t flags)
{
    size_t length = strlen(text);
    bool plain = true;

    for (size_t i = 0; i < length; i++)
        plain &= (signed char)text[i] >= ' ' && text[i] != '"' && text[i] != '\\';
    if (plain) {
        buffer_add_char(out, '"');
        buffer_append(out, text, length);
        buffer_add_char(out, '"');
    } else {
        json_add_value(out, json_of_text(text), flags);
    }
}
