#include "cli/launcher/descriptors.h"

#include "shared/proc/process.h"

#include <fcntl.h>
#include <unistd.h>

void descriptors_reserve_standard(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR | O_CLOEXEC) < 0)
            return;
}

void descriptors_close_others(const int *kept, size_t count)
{
    for (int fd = MAX_OF(process_highest_fd(), STDERR_FILENO); fd >= 0; fd--) {
        bool is_kept = false;

        for (size_t i = 0; i < count; i++)
            is_kept |= kept[i] == fd;
        if (!is_kept)
            close(fd);
    }
    descriptors_reserve_standard();
}
