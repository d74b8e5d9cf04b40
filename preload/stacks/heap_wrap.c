/* The wrappers of the malloc and mmap families. C++'s new and delete call malloc and free. */
#include "preload/stacks/heap.h"

#include <errno.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)

/* The smallest that Linux has. */
enum {
    PAGE_BYTES = 4096
};

/* The two hottest calls go straight through these, which start at functions that fill them in. */
static void *first_malloc(size_t size);
static void first_free(void *block);
static void *(*next_malloc)(size_t) = first_malloc;
static void (*next_free)(void *) = first_free;

#define CURRENT(function) __atomic_load_n(&(function), __ATOMIC_RELAXED)

static void *first_malloc(size_t size)
{
    __atomic_store_n(&next_malloc, NEXT(malloc), __ATOMIC_RELAXED);
    return CURRENT(next_malloc)(size);
}

static void first_free(void *block)
{
    __atomic_store_n(&next_free, NEXT(free), __ATOMIC_RELAXED);
    CURRENT(next_free)(block);
}

/* An allocator may make one function from another, as musl does calloc from malloc. Stopping the
 * countdown meanwhile keeps the block from being counted twice. */
static uint64_t pause_countdown(void)
{
    uint64_t countdown = heap_countdown;

    heap_countdown = UINT64_MAX;
    return countdown;
}

static void *resume_countdown(uint64_t countdown, void *block, size_t size)
{
    if (LIKELY(size < countdown)) {
        heap_countdown = countdown - size;
        return block;
    }
    return heap_sample(block, size);
}

/* Apart, so that malloc needs no stack frame. */
__attribute__((noinline)) static void *sampled_malloc(size_t size)
{
    uint64_t countdown = pause_countdown();

    return resume_countdown(countdown, CURRENT(next_malloc)(size), size);
}

static void *counted_malloc(size_t size)
{
    if (!LIKELY(size < heap_countdown))
        return sampled_malloc(size);
    heap_countdown -= size;
    return CURRENT(next_malloc)(size);
}

EXPORT void *malloc(size_t size) __attribute__((alias("counted_malloc")));

__attribute__((noinline)) static void sampled_free(void *block)
{
    heap_release(block);
    CURRENT(next_free)(block);
}

EXPORT void free(void *block)
{
    if (LIKELY(!heap_table_may_have((uintptr_t)block)))
        CURRENT(next_free)(block);
    else
        sampled_free(block);
}

EXPORT void *calloc(size_t count, size_t size)
{
    uint64_t countdown = pause_countdown();

    return resume_countdown(countdown, NEXT(calloc)(count, size), count * size);
}

/* Counts as a release and a new allocation, even in place. */
EXPORT void *realloc(void *old, size_t size)
{
    uintptr_t address = (uintptr_t)old;
    bool was_sampled = heap_table_may_have(address) && heap_begin_resize(address);
    uint64_t countdown = pause_countdown();
    void *block = NEXT(realloc)(old, size);

    if (was_sampled)
        heap_end_resize(address, block || size == 0);
    return resume_countdown(countdown, block, size);
}

/* As in libc, this goes through the program's realloc, which need not be the one above. */
EXPORT void *reallocarray(void *old, size_t count, size_t size)
{
    void *(*volatile resize)(void *, size_t) = realloc;
    size_t total;

    if (!__builtin_mul_overflow(count, size, &total))
        return resize(old, total);
    errno = ENOMEM;
    return NULL;
}

EXPORT void *memalign(size_t alignment, size_t size)
{
    uint64_t countdown = pause_countdown();

    return resume_countdown(countdown, NEXT(memalign)(alignment, size), size);
}

EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
    uint64_t countdown = pause_countdown();

    return resume_countdown(countdown, NEXT(aligned_alloc)(alignment, size), size);
}

EXPORT int posix_memalign(void **block, size_t alignment, size_t size)
{
    uint64_t countdown = pause_countdown();
    int error = NEXT(posix_memalign)(block, alignment, size);

    resume_countdown(countdown, error ? NULL : *block, size);
    return error;
}

EXPORT void *valloc(size_t size)
{
    uint64_t countdown = pause_countdown();

    return resume_countdown(countdown, NEXT(valloc)(size), size);
}

EXPORT void *pvalloc(size_t size)
{
    uint64_t countdown = pause_countdown();

    return resume_countdown(countdown, NEXT(pvalloc)(size), size);
}

static size_t in_whole_pages(size_t size)
{
    return (size + PAGE_BYTES - 1) & ~(size_t)(PAGE_BYTES - 1);
}

static void *noted_mapping(void *start, size_t size, int protection, int flags)
{
    if (start != MAP_FAILED)
        heap_note_mapped(start, in_whole_pages(size), protection, flags);
    return start;
}

EXPORT void *mmap(void *hint, size_t size, int protection, int flags, int fd, off_t offset)
{
    return noted_mapping(NEXT(mmap)(hint, size, protection, flags, fd, offset), size, protection,
                         flags);
}

EXPORT void *mmap64(void *hint, size_t size, int protection, int flags, int fd, off64_t offset)
{
    /* Recent versions of musl have no mmap64. */
    __typeof__(&mmap64) next = NEXT(mmap64) ? NEXT(mmap64) : NEXT(mmap);

    return noted_mapping(next(hint, size, protection, flags, fd, offset), size, protection, flags);
}

EXPORT int munmap(void *start, size_t size)
{
    if ((uintptr_t)start % PAGE_BYTES == 0)
        heap_note_unmapping(start, in_whole_pages(size));
    return NEXT(munmap)(start, size);
}

EXPORT void *mremap(void *old_start, size_t old_size, size_t size, int flags, ...)
{
    va_list rest;

    va_start(rest, flags);
    /* Only MREMAP_MAYMOVE comes without an address. */
    void *target = flags & ~MREMAP_MAYMOVE ? va_arg(rest, void *) : NULL;
    va_end(rest);

    void *start = NEXT(mremap)(old_start, old_size, size, flags, target);
    if (start != MAP_FAILED)
        heap_note_remapped(old_start, in_whole_pages(old_size), start, in_whole_pages(size), flags);
    return start;
}

bool heap_start(void)
{
    /* jemalloc, tcmalloc and mimalloc also replace C++'s new, which then never calls malloc. */
    static const char *const rivals[] = {"mallocx", "tc_malloc", "mi_malloc"};

    heap_restart_countdown();
    for (size_t index = 0; index < ARRAY_LEN(rivals); index++)
        if (symbols_find(rivals[index]))
            return true;
    return (uintptr_t)symbols_find("malloc") != (uintptr_t)counted_malloc;
}
