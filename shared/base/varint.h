/* varint: a number in as few bytes as it needs, seven bits to a byte. Safe in the probe. */
#pragma once

#include "shared/base/common.h"

enum {
    VARINT_MAX_SIZE = 10,
    VARINT_BITS = 7,
    VARINT_MORE = 1 << VARINT_BITS,
};

/* Returns how many bytes it took. */
static inline size_t varint_put(uint8_t bytes[VARINT_MAX_SIZE], uint64_t number)
{
    size_t size = 0;

    for (; number >= VARINT_MORE; number >>= VARINT_BITS)
        bytes[size++] = (uint8_t)(number | VARINT_MORE);
    bytes[size++] = (uint8_t)number;
    return size;
}

/* Moves `*next` past the number, but never past `end`. */
static inline uint64_t varint_take(const uint8_t **next, const uint8_t *end)
{
    uint64_t number = 0;

    for (unsigned shift = 0; *next < end && shift < 64; shift += VARINT_BITS) {
        uint8_t byte = *(*next)++;

        number |= (uint64_t)(byte & (VARINT_MORE - 1)) << shift;
        if (byte < VARINT_MORE)
            break;
    }
    return number;
}

/* The step between two numbers, with its sign in the lowest bit so that a short one is small. */
static inline uint64_t varint_step(uint64_t from, uint64_t to)
{
    return (to - from) << 1 ^ (0 - ((to - from) >> 63));
}

static inline uint64_t varint_after_step(uint64_t from, uint64_t step)
{
    return from + (step >> 1 ^ (0 - (step & 1)));
}
