/* An allocator to link into a program, or to preload. It serves one mapping and never frees. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define ARENA_BYTES ((size_t)256 << 20)

enum {
    ALIGNMENT = 16
};

void *malloc(size_t size)
{
    static char *arena;
    static size_t used;

    if (!arena)
        arena = mmap(NULL, ARENA_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    size_t start = __atomic_fetch_add(&used, (size / ALIGNMENT + 1) * ALIGNMENT, __ATOMIC_RELAXED);
    return arena != MAP_FAILED && start + size < ARENA_BYTES ? arena + start : NULL;
}

void free(void *block)
{
    (void)block;
}

/* Like musl's, this calls malloc by its public name. */
void *calloc(size_t count, size_t size)
{
    void *(*volatile allocate)(size_t) = malloc;

    return allocate(count * size);
}

void *realloc(void *old, size_t size)
{
    void *block = calloc(1, size);

    return block && old ? memmove(block, old, size) : block;
}
