#include "shared/proc/file_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
    SPARE_DESCRIPTORS = 16,
    SMALLEST_READ = 4096,
};

#define LARGEST_FILE ((size_t)(64 * MIB))

void file_reader_check_limit(struct file_reader *reader)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        reader->keep_below_fd = (int64_t)MIN_OF(limit.rlim_cur, INT_MAX) - SPARE_DESCRIPTORS;
}

static int open_file(struct file_reader *reader, const char *folder, const char *name)
{
    if (strlen(folder) + 1 + strlen(name) >= sizeof reader->path)
        return -1;
    stpcpy(stpcpy(stpcpy(reader->path, folder), "/"), name);
    return open(reader->path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
}

/* Only the kernel's own files renew their text. Any other may be replaced under its name. */
static bool renews_itself(int fd)
{
    struct statfs filesystem;

    return fstatfs(fd, &filesystem) == 0 &&
           (filesystem.f_type == PROC_SUPER_MAGIC || filesystem.f_type == CGROUP_SUPER_MAGIC ||
            filesystem.f_type == CGROUP2_SUPER_MAGIC);
}

/* A short read is not the end: the kernel hands out tables a page at a time. */
static const char *read_all(struct region *region, int fd)
{
    size_t size = 0;

    while (size < LARGEST_FILE && region_reserve(region, size + SMALLEST_READ + 1)) {
        char *text = region->data;
        ssize_t got = pread(fd, text + size, region->size - size - 1, (off_t)size);

        if (got == 0) {
            text[size] = '\0';
            return text;
        }
        if (got > 0)
            size += (size_t)got;
        else if (errno != EINTR)
            break;
    }
    return NULL;
}

const char *file_reader_read(struct file_reader *reader, struct kept_file *file, const char *folder,
                             const char *name)
{
    bool was_open = file && file->is_open;
    int fd = was_open ? file->fd : open_file(reader, folder, name);

    if (fd < 0)
        return NULL;

    const char *text = read_all(&reader->text, fd);
    bool keep = file && text && fd < reader->keep_below_fd && (was_open || renews_itself(fd));
    if (!keep)
        close(fd);
    if (file)
        *file = (struct kept_file){fd, keep};
    return text;
}

void file_reader_free(struct file_reader *reader)
{
    region_free(&reader->text);
}

void kept_file_close(struct kept_file *file)
{
    if (file->is_open)
        close(file->fd);
    file->is_open = false;
}
