#include "shared/proc/region.h"

#include "shared/signal_safe/sys.h"

#include <sys/mman.h>

#define SMALLEST_REGION ((size_t)(16 * KIB))

#define MAX_FILE_SIZE ((size_t)16 * MIB)
#define READ_SIZE ((size_t)32 * KIB)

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

size_t region_read_file(struct region *region, const char *path)
{
    int fd = sys_open(AT_FDCWD, path, O_RDONLY | O_NONBLOCK);
    size_t size = 0;
    long length = fd;

    while (length >= 0 && size < MAX_FILE_SIZE && region_reserve(region, size + READ_SIZE + 1) &&
           (length = SYS(read, fd, (char *)region->data + size, READ_SIZE)) > 0)
        size += (size_t)length;
    SYS(close, fd);
    if (length != 0 || size == 0)
        return 0;

    char *text = region->data;
    text[size] = '\0';
    return size + (text[size - 1] != '\0');
}

void region_free(struct region *region)
{
    if (region->data)
        munmap(region->data, region->size);
    *region = (struct region){0};
}
