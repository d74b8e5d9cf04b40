#include "cli/doctor/scratch.h"

#include "shared/base/memory.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_OPEN_FOLDERS = 4
};

/* Leaves the cause of a failure in errno. */
static bool write_file(const char *path, const char *bytes, size_t size)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    ssize_t written = 0;

    if (fd < 0)
        return false;
    for (; size > 0 && (written = write(fd, bytes, size)) > 0; size -= (size_t)written)
        bytes += written;
    return close(fd) == 0 && size == 0;
}

bool scratch_write(const char *folder, const char *name, const void *bytes, size_t size,
                   struct error *err)
{
    char *path = mem_printf("%s/%s", folder, name);
    bool written =
        write_file(path, bytes, size) || error_from_errno(err, "cannot write '%s'", path);

    free(path);
    return written;
}

bool scratch_make(const char *parent, size_t room, char path[PATH_MAX], struct error *err)
{
    char *made = mem_printf("%s/.proctrace-doctor-XXXXXX", parent);
    bool exists = mkdtemp(made);
    char *file = mem_printf("%s/room", made), *zeros = mem_alloc(room, 1);
    bool usable = exists && write_file(file, zeros, room) && realpath(made, path);

    if (!usable) {
        error_format_with_errno(err, "cannot write in '%s'", parent);
        *path = '\0';
    }
    if (exists)
        unlink(file);
    if (exists && !usable)
        rmdir(made);
    free(zeros);
    free(file);
    free(made);
    return usable;
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *place)
{
    (void)info, (void)type, (void)place;
    remove(path);
    return 0;
}

void scratch_remove(char path[PATH_MAX])
{
    if (*path)
        nftw(path, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    *path = '\0';
}
