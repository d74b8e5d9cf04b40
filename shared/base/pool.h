/* pool: storage for many small things that are all released together, and never move.
 * All zeros is an empty one. */
#pragma once

#include "shared/base/map.h"
#include "shared/base/memory.h"

#include <stdarg.h>

struct pool {
    ARRAY(char *) blocks;
    char *free_space;
    size_t free_size;
    ARRAY(const char *) interned;
    struct map interned_by_hash;
};

/* Zeroed, and aligned for pointers, doubles and 64-bit integers. */
void *pool_alloc(struct pool *pool, size_t count, size_t size) __attribute__((returns_nonnull));
/* A copy of the bytes with a NUL after them. */
char *pool_copy(struct pool *pool, const void *bytes, size_t size) __attribute__((returns_nonnull));
char *pool_printf(struct pool *pool, const char *format, ...) PRINTF_LIKE(2, 3);
char *pool_vprintf(struct pool *pool, const char *format, va_list args) PRINTF_LIKE(2, 0);
/* Equal texts give one pointer, so they can be compared by address. NULL gives NULL. */
const char *pool_intern(struct pool *pool, const char *text);
/* The same as its index in `interned`, which counts from 0 in the order that texts first came. */
uint32_t pool_intern_index(struct pool *pool, const char *text);
void pool_free(struct pool *pool);
