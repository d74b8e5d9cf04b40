#include "shared/base/pool.h"

#include "shared/base/hash.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    BLOCK_SIZE = 256 * 1024,
    ALIGNMENT = 8,
};

static char *new_block(struct pool *pool, size_t size)
{
    char *block = mem_alloc(size, 1);

    *ARRAY_PUSH(&pool->blocks) = block;
    return block;
}

static char *take(struct pool *pool, size_t size, size_t alignment)
{
    if (size > BLOCK_SIZE / 8)
        return new_block(pool, size);

    size_t padding = -(uintptr_t)pool->free_space & (alignment - 1);
    if (!pool->free_space || size + padding > pool->free_size) {
        /* Most pools stay small, and a short build should not pay to clear a large block. */
        pool->free_size = pool->blocks.count < 4 ? BLOCK_SIZE / 8 : BLOCK_SIZE;
        pool->free_space = new_block(pool, pool->free_size);
        padding = 0;
    }
    char *space = pool->free_space + padding;
    pool->free_space = space + size;
    pool->free_size -= size + padding;
    return space;
}

void *pool_alloc(struct pool *pool, size_t count, size_t size)
{
    size_t bytes;

    if (__builtin_mul_overflow(count, size, &bytes))
        mem_exhausted();
    return take(pool, bytes, ALIGNMENT);
}

char *pool_copy(struct pool *pool, const void *bytes, size_t size)
{
    char *copy = take(pool, size + 1, 1);

    if (size > 0)
        memcpy(copy, bytes, size);
    return copy;
}

char *pool_vprintf(struct pool *pool, const char *format, va_list args)
{
    va_list again;

    va_copy(again, args);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);

    size_t size = (size_t)MAX_OF(length, 0) + 1;
    char *text = take(pool, size, 1);
    vsnprintf(text, size, format, args);
    return text;
}

char *pool_printf(struct pool *pool, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *text = pool_vprintf(pool, format, args);
    va_end(args);
    return text;
}

uint32_t pool_intern_index(struct pool *pool, const char *text)
{
    size_t length = strlen(text);
    uint64_t key = hash_bytes(text, length);

    /* Texts with one hash take consecutive keys. */
    for (uint32_t index; (index = map_get(&pool->interned_by_hash, key)) != MAP_ABSENT; key++)
        if (strcmp(pool->interned.items[index], text) == 0)
            return index;

    const char *copy = pool_copy(pool, text, length);

    map_put(&pool->interned_by_hash, key, (uint32_t)pool->interned.count);
    *ARRAY_PUSH(&pool->interned) = copy;
    return (uint32_t)pool->interned.count - 1;
}

const char *pool_intern(struct pool *pool, const char *text)
{
    if (!text)
        return NULL;

    uint32_t index = pool_intern_index(pool, text);

    return pool->interned.items[index];
}

void pool_free(struct pool *pool)
{
    for (size_t i = 0; i < pool->blocks.count; i++)
        free(pool->blocks.items[i]);
    free(pool->blocks.items);
    free(pool->interned.items);
    map_free(&pool->interned_by_hash);
    *pool = (struct pool){0};
}
