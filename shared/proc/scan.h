/* scan: lines, words and numbers in the kernel's text files. Text is any bytes, ended by a NUL.
 * Nothing here allocates or depends on the locale. */
#pragma once

#include "shared/base/common.h"

/* A stretch of a longer text, with no NUL of its own. */
struct span {
    const char *start;
    size_t size;
};

/* A number that a file may or may not have held. All zeros is an absent one. */
struct reading {
    uint64_t value;
    bool known;
    bool garbled; /* its key was there, without a number */
};

/* A line "KEY NUMBER" or "KEY: NUMBER", and where its reading goes in a struct. */
struct scan_field {
    const char *key;
    size_t offset;
};

struct span span_of(const char *text);
bool span_equals(struct span span, const char *text);
bool span_starts_with(struct span span, const char *prefix);
/* Copies it with a NUL. False if that takes more than `capacity` bytes. */
bool span_copy(struct span span, char *out, size_t capacity);
/* Both want the whole span to be the number, without a sign. A decimal is always finite. */
bool span_to_integer(struct span span, uint64_t *number);
bool span_to_decimal(struct span span, double *number);

/* Each of these takes something off the front of `rest`. */

/* Up to the next separator, which is dropped, or to the end. False if nothing was left. */
bool scan_until(struct span *rest, char separator, struct span *part);
/* The next word between blanks or newlines; empty if there is none. */
struct span scan_word(struct span *rest);
struct reading scan_reading(struct span *rest);
/* Up to `capacity` integers. Returns how many, or 0 if one of those words is no integer. */
size_t scan_integers(struct span *rest, uint64_t *numbers, size_t capacity);

/* Sets the readings in `out` whose keys start a line, and leaves the others. */
void scan_fields(const char *text, const struct scan_field *fields, size_t count, void *out);
