/* memory: heap allocation that never returns NULL, and growable arrays. Release with free(). */
#pragma once

#include "shared/base/common.h"

/* Called when the heap is exhausted; it must not return. The default prints and exits, so a
 * library inside someone else's process sets its own. */
void mem_on_exhaustion(void (*handler)(void));
_Noreturn void mem_exhausted(void);

/* The memory is zeroed. */
void *mem_alloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *mem_resize(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
char *mem_strdup(const char *text) __attribute__((returns_nonnull));
char *mem_printf(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));

/* A growable array; all zeros is an empty one. Growth moves the items. */
#define ARRAY(type)      \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

/* Appends a zeroed item and yields a pointer to it. Evaluates its argument several times. */
#define ARRAY_PUSH(array)                                                               \
    ((array)->items = mem_make_room((array)->items, (array)->count, &(array)->capacity, \
                                    sizeof(__typeof__(*(array)->items))),               \
     &(array)->items[(array)->count++])

/* For ARRAY_PUSH: makes items[count] exist and zeroes it. */
void *mem_make_room(void *items, size_t count, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));

/* qsort that takes the NULL of an empty array. */
void mem_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));
