#include "shared/trace/counter_text.h"

#include "shared/bare/chars.h"
#include "shared/trace/event.h"

#include <math.h>

void counter_text_init(struct counter_text *text, const struct counter_kind *kind)
{
    counter_text_init_with(text, kind, NULL);
}

void counter_text_init_with(struct counter_text *text, const struct counter_kind *kind,
                            json_t *place)
{
    json_t *event = trace_event_counter(kind, 0, 0);

    if (place && json_object_update(event, place) != 0)
        mem_exhausted();
    *text = (struct counter_text){.kind = kind, .value = NAN};
    json_object_del(event, "ts");
    json_object_del(event, "args");
    json_add_value(&text->event, event, JSON_COMPACT);
    buffer_truncate(&text->event, text->event.size - 1);
    buffer_add(&text->event, ",\"ts\":");
    text->head_size = text->event.size;
    buffer_add(&text->tail, ",\"args\":{");
    json_add_string(&text->tail, kind->unit, 0);
    buffer_add_char(&text->tail, ':');
    text->unit_size = text->tail.size;
}

const char *counter_text_of(struct counter_text *text, const struct counter_point *point)
{
    char digits[24];
    struct chars time = chars_in(digits, sizeof digits);

    if (point->value != text->value) {
        text->value = point->value;
        buffer_truncate(&text->tail, text->unit_size);
        json_add_value(&text->tail, trace_counter_value(text->kind, point->value), 0);
        buffer_add(&text->tail, "}}");
    }
    chars_add_number(&time, (uint64_t)MAX_OF(point->time_us, 0));
    buffer_truncate(&text->event, text->head_size);
    buffer_append(&text->event, digits, time.length);
    buffer_append(&text->event, text->tail.data, text->tail.size);
    return text->event.data;
}

void counter_text_free(struct counter_text *text)
{
    buffer_free(&text->event);
    buffer_free(&text->tail);
}
