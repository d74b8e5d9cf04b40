#include "cli/launcher/descriptors.h"

#include "shared/base/memory.h"
#include "shared/proc/process.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

struct descriptor_list {
    int *items;
    size_t count, capacity;
};

void descriptors_reserve_standard(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR | O_CLOEXEC) < 0)
            return;
}

static void note_open(void *list, int32_t fd)
{
    *ARRAY_PUSH((struct descriptor_list *)list) = fd;
}

void descriptors_close_others(const int *kept, size_t count)
{
    struct descriptor_list open_fds = {0};

    if (!process_list(AT_FDCWD, "/proc/self/fd", note_open, &open_fds))
        for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
            note_open(&open_fds, fd);
    for (size_t at = 0; at < open_fds.count; at++) {
        bool is_kept = false;

        for (size_t i = 0; i < count; i++)
            is_kept |= kept[i] == open_fds.items[at];
        if (!is_kept)
            close(open_fds.items[at]);
    }
    free(open_fds.items);
    descriptors_reserve_standard();
}
