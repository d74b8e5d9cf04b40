#include "shared/journal/lock.h"

#include <errno.h>
#include <fcntl.h>

static struct flock byte_of(enum journal_lock lock, short type)
{
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = lock, .l_len = 1};
}

bool journal_lock(int fd, enum journal_lock lock, bool wait)
{
    struct flock range = byte_of(lock, F_WRLCK);
    int result;

    do
        result = fcntl(fd, wait ? F_OFD_SETLKW : F_OFD_SETLK, &range);
    while (result != 0 && errno == EINTR);
    return result == 0;
}

void journal_unlock(int fd, enum journal_lock lock)
{
    struct flock range = byte_of(lock, F_UNLCK);

    fcntl(fd, F_OFD_SETLK, &range);
}

bool journal_is_locked(int fd, enum journal_lock lock)
{
    struct flock range = byte_of(lock, F_WRLCK);

    return fcntl(fd, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}
