/* counter_text: the events of one counter, as text. They differ only in two numbers, so Jansson
 * writes the rest once, and a value only when it changes. */
#pragma once

#include "shared/base/buffer.h"
#include "shared/model/counter.h"

#include <jansson.h>

struct counter_text {
    const struct counter_kind *kind;
    struct buffer event; /* starts with `head_size` bytes that come before the time */
    struct buffer tail;  /* starts with `unit_size` bytes that come before the value */
    size_t head_size, unit_size;
    double value; /* that the tail has */
};

void counter_text_init(struct counter_text *text, const struct counter_kind *kind);
/* The members of `place`, which may be NULL, are set in each event. */
void counter_text_init_with(struct counter_text *text, const struct counter_kind *kind,
                            json_t *place);
/* Valid until the next call. */
const char *counter_text_of(struct counter_text *text, const struct counter_point *point);
void counter_text_free(struct counter_text *text);
