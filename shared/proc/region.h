/* region: growable memory straight from the kernel, for code that must keep off the heap.
 * All zeros is an empty one. */
#pragma once

#include "shared/base/common.h"

struct region {
    void *data;
    size_t size;
};

/* Makes it at least `size` bytes, which may move it. New bytes are zero. On failure it returns
 * false and keeps what it had. */
bool region_reserve(struct region *region, size_t size);
/* Reads a file of text, or of strings end to end, and ends it with a NUL if it has none. Returns
 * its size with that; 0 if it is empty, unreadable or too large. */
size_t region_read_file(struct region *region, const char *path);
void region_free(struct region *region);
