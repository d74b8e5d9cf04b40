/* hash: a fast 64-bit hash, not proof against chosen input. Safe in the probe.
 * Journal checksums are made with it, so its values must never change. */
#pragma once

#include "shared/base/common.h"

/* `hash` is 0 or an earlier result: two small numbers would collide with many others. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 29);
}

static inline uint64_t hash_bytes(const void *bytes, size_t size)
{
    const unsigned char *next = bytes;
    uint64_t hash = hash_mix(UINT64_C(0x70726f6374726163), size);
    uint64_t word;

    for (; size >= sizeof word; size -= sizeof word, next += sizeof word) {
        __builtin_memcpy(&word, next, sizeof word);
        hash = hash_mix(hash, word);
    }
    for (word = 0; size > 0; size--)
        word = word << 8 | next[size - 1];
    return hash_mix(hash_mix(hash, word), 0);
}

static inline uint64_t hash_text(const char *text)
{
    return hash_bytes(text, __builtin_strlen(text));
}
