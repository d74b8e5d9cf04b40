#include "shared/proc/scan.h"

#include <string.h>

enum {
    MAX_DECIMAL_SIZE = 64, /* far too few digits to overflow a double */
};

struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}

bool span_starts_with(struct span span, const char *prefix)
{
    for (size_t i = 0; prefix[i]; i++) {
        if (i == span.size || span.start[i] != prefix[i])
            return false;
    }
    return true;
}

bool span_equals(struct span span, const char *text)
{
    return span_starts_with(span, text) && span.size == strlen(text);
}

bool span_copy(struct span span, char *out, size_t capacity)
{
    if (span.size >= capacity)
        return false;
    memcpy(out, span.start, span.size);
    out[span.size] = '\0';
    return true;
}

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static bool is_space(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\n';
}

bool span_to_integer(struct span span, uint64_t *number)
{
    uint64_t value = 0;

    for (size_t i = 0; i < span.size; i++) {
        if (!is_digit(span.start[i]) || __builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, span.start[i] - '0', &value))
            return false;
    }
    *number = value;
    return span.size > 0;
}

bool span_to_decimal(struct span span, double *number)
{
    double digits = 0, scale = 1;
    bool in_fraction = false;

    if (span.size == 0 || span.size > MAX_DECIMAL_SIZE || !is_digit(span.start[0]))
        return false;
    for (size_t i = 0; i < span.size; i++) {
        if (is_digit(span.start[i])) {
            digits = digits * 10 + (span.start[i] - '0');
            scale *= in_fraction ? 10 : 1;
        } else if (span.start[i] == '.' && !in_fraction) {
            in_fraction = true;
        } else {
            return false;
        }
    }
    /* Up to 15 digits both are exact, so this rounds as strtod would. */
    *number = digits / scale;
    return true;
}

static struct span take(struct span *rest, size_t size)
{
    struct span front = {rest->start, size};

    rest->start += size;
    rest->size -= size;
    return front;
}

bool scan_until(struct span *rest, char separator, struct span *part)
{
    if (rest->size == 0)
        return false;

    const char *found = memchr(rest->start, separator, rest->size);
    *part = take(rest, found ? (size_t)(found - rest->start) : rest->size);
    take(rest, found ? 1 : 0);
    return true;
}

struct span scan_word(struct span *rest)
{
    size_t size = 0;

    while (rest->size > 0 && is_space(*rest->start))
        take(rest, 1);
    while (size < rest->size && !is_space(rest->start[size]))
        size++;
    return take(rest, size);
}

struct reading scan_reading(struct span *rest)
{
    struct reading reading = {0};

    reading.known = span_to_integer(scan_word(rest), &reading.value);
    reading.garbled = !reading.known;
    return reading;
}

size_t scan_integers(struct span *rest, uint64_t *numbers, size_t capacity)
{
    size_t count = 0;

    for (; count < capacity; count++) {
        struct span word = scan_word(rest);

        if (word.size == 0)
            break;
        if (!span_to_integer(word, &numbers[count]))
            return 0;
    }
    return count;
}

static bool take_key(struct span *line, const char *key)
{
    if (!span_starts_with(*line, key))
        return false;

    size_t size = strlen(key);
    if (size < line->size && line->start[size] != ':' && !is_space(line->start[size]))
        return false;
    take(line, MIN_OF(size + 1, line->size));
    return true;
}

void scan_fields(const char *text, const struct scan_field *fields, size_t count, void *out)
{
    struct span rest = span_of(text), line;

    while (scan_until(&rest, '\n', &line)) {
        for (size_t i = 0; i < count; i++) {
            if (take_key(&line, fields[i].key)) {
                struct reading reading = scan_reading(&line);

                memcpy((char *)out + fields[i].offset, &reading, sizeof reading);
                break;
            }
        }
    }
}
