#include "shared/proc/region.h"

#include <sys/mman.h>

#define SMALLEST_REGION ((size_t)(16 * KIB))

bool region_reserve(struct region *region, size_t size)
{
    if (size <= region->size)
        return true;

    size_t grown = MAX_OF(size, MAX_OF(2 * region->size, SMALLEST_REGION));
    void *data = region->data ? mremap(region->data, region->size, grown, MREMAP_MAYMOVE)
                              : mmap(NULL, grown, PROT_READ | PROT_WRITE,
                                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        return false;
    *region = (struct region){data, grown};
    return true;
}

void region_free(struct region *region)
{
    if (region->data)
        munmap(region->data, region->size);
    *region = (struct region){0};
}
