/* json_value: Jansson for text of any bytes, and without failures to check: see mem_exhausted.
 * A value that is returned is a new reference; one that is passed is taken over. */
#pragma once

#include "shared/base/buffer.h"

#include <jansson.h>

/* Passes on what a Jansson constructor returned, unless it ran out of memory. */
json_t *json_checked(json_t *value);
/* A string with U+FFFD for each byte that is not valid UTF-8. */
json_t *json_of_text(const char *text);
/* The key may be any bytes, as for json_of_text. */
void json_put(json_t *object, const char *key, json_t *value);
void json_push(json_t *array, json_t *value);

/* Append JSON text. The flags are those of json_dumps. */
void json_add_value(struct buffer *out, json_t *value, size_t flags);
void json_add_string(struct buffer *out, const char *text, size_t flags);
