#include "shared/session/output.h"

#include "shared/base/path.h"
#include "shared/trace/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_NUMBER = 100000
};

/* A name that must not be replaced by a file: /dev/null, a FIFO, /dev/stdout whatever it is. */
static bool is_stream(const char *path)
{
    struct stat info;

    if (stat(path, &info) != 0 || S_ISDIR(info.st_mode))
        return false;
    return !S_ISREG(info.st_mode) || strncmp(path, "/dev/std", 8) == 0 ||
           strncmp(path, "/dev/fd/", 8) == 0 || strncmp(path, "/proc/", 6) == 0;
}

static void set_to_folder(struct buffer *out, const char *path)
{
    buffer_truncate(out, 0);
    buffer_append(out, path, (size_t)(path_base(path) - path));
}

bool output_check(const char *path, struct error *err)
{
    struct buffer folder = {0};
    struct stat info;
    bool usable = false;

    set_to_folder(&folder, path);
    buffer_add(&folder, ".");
    if (stat(path, &info) == 0 && S_ISDIR(info.st_mode))
        errno = EISDIR;
    else if (strlen(path_base(path)) <= NAME_MAX)
        usable = is_stream(path) ? access(path, W_OK) == 0 : access(folder.data, W_OK) == 0;
    else
        errno = ENAMETOOLONG;
    /* To root, /proc and /sys look writable. */
    if (usable && !is_stream(path)) {
        int fd = open(folder.data, O_WRONLY | O_TMPFILE | O_CLOEXEC, 0600);

        usable = fd >= 0 ? close(fd) == 0
                         : stat(folder.data, &info) == 0 && strncmp(path, "/proc/", 6) != 0 &&
                               strncmp(path, "/sys/", 5) != 0;
        errno = EACCES;
    }
    if (!usable)
        error_from_errno(err, "cannot write the trace '%s'", path);
    buffer_free(&folder);
    return usable;
}

/* With "-1" or ".old" as the mark: trace.json.gz becomes trace-1.json.gz. */
static void set_to_marked(struct buffer *out, const char *path, const char *mark)
{
    static const char *const suffixes[] = {".json.gz", ".json", ".gz", ""};
    const char *const *suffix = suffixes;

    while (!path_has_suffix(path, *suffix))
        suffix++;
    buffer_truncate(out, 0);
    buffer_append(out, path, strlen(path) - strlen(*suffix));
    buffer_printf(out, "%s%s", mark, *suffix);
}

static int rename_unless_taken(const char *from, const char *to)
{
    if (link(from, to) == 0)
        return unlink(from);
    if (errno == EEXIST)
        return -1;

    /* Without hard links, claim the name first. */
    int fd = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return fd < 0 || close(fd) != 0 ? -1 : rename(from, to);
}

static bool move_into_place(const char *temporary, const char *path, enum placement placement,
                            struct buffer *placed)
{
    if (placement == PLACE_KEEP_OLD) {
        set_to_marked(placed, path, ".old");
        rename(path, placed->data);
    }
    set_to_marked(placed, path, "");
    if (placement == PLACE_KEEP_OLD || placement == PLACE_REPLACE)
        return rename(temporary, path) == 0;
    for (int number = 1; rename_unless_taken(temporary, placed->data) != 0; number++) {
        char mark[16];

        if (errno != EEXIST || number > MAX_NUMBER)
            return false;
        snprintf(mark, sizeof mark, "-%d", number);
        set_to_marked(placed, path, mark);
    }
    return true;
}

/* Gives the first free temporary name beside `path` to the file at `link`, or to a new file.
 * Returns what linkat or open did. */
static int claim_temporary(const char *path, const char *link, struct buffer *name)
{
    int result = -1;

    errno = EEXIST;
    for (int number = 0; result < 0 && errno == EEXIST && number <= MAX_NUMBER; number++) {
        set_to_folder(name, path);
        buffer_printf(name, ".proctrace-%d-%d.tmp", getpid(), number);
        result = link ? linkat(AT_FDCWD, link, AT_FDCWD, name->data, AT_SYMLINK_FOLLOW)
                      : open(name->data, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    }
    return result;
}

static int open_nameless(const char *path)
{
    struct buffer folder = {0};

    set_to_folder(&folder, path);
    buffer_add(&folder, ".");

    int fd = open(folder.data, O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
    buffer_free(&folder);
    return fd;
}

static bool write_and_close(const struct build *build, int fd, const char *path,
                            const struct progress *progress, struct error *err)
{
    if (fd < 0)
        return error_from_errno(err, "cannot write the trace '%s'", path);

    bool written = trace_write(build, fd, path, path_has_suffix(path, ".gz"), progress, err);
    if (close(fd) != 0 && written)
        return error_from_errno(err, "cannot write the trace '%s'", path);
    return written;
}

/* A writer that is killed leaves nothing behind if its file has no name until it is whole. Not
 * every file system allows that, and it takes /proc. */
static bool write_nameless(const struct build *build, const char *path,
                           const struct progress *progress, struct buffer *temporary)
{
    int fd = open_nameless(path);
    struct error ignored;
    char link[48];

    if (fd < 0)
        return false;
    snprintf(link, sizeof link, "/proc/thread-self/fd/%d", fd);

    bool done = access(link, F_OK) == 0 &&
                write_and_close(build, fcntl(fd, F_DUPFD_CLOEXEC, 0), path, progress, &ignored) &&
                claim_temporary(path, link, temporary) == 0;
    close(fd);
    return done;
}

static bool write_file(const struct build *build, const char *path, enum placement placement,
                       const struct progress *progress, struct buffer *placed, struct error *err)
{
    struct buffer temporary = {0};
    bool written = write_nameless(build, path, progress, &temporary), exists = written;

    if (!written) {
        int fd = claim_temporary(path, NULL, &temporary);

        exists = fd >= 0;
        written = write_and_close(build, fd, path, progress, err);
    }

    bool done = written && (move_into_place(temporary.data, path, placement, placed) ||
                            error_from_errno(err, "cannot write the trace '%s'", path));
    if (!done && exists)
        unlink(temporary.data);
    buffer_free(&temporary);
    return done;
}

bool output_write(const struct build *build, const char *path, enum placement placement,
                  const struct progress *progress, struct buffer *placed, struct error *err)
{
    char target[PATH_MAX];
    struct stat info;

    if (is_stream(path)) {
        /* Opening a FIFO with no reader would wait for ever. */
        int fd = open(path, O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

        if (fd >= 0)
            fcntl(fd, F_SETFL, O_APPEND);
        set_to_marked(placed, path, "");
        return write_and_close(build, fd, path, progress, err);
    }
    if (placement == PLACE_REPLACE && lstat(path, &info) == 0 && S_ISLNK(info.st_mode) &&
        realpath(path, target))
        path = target;
    /* Nobody was there to be told beforehand that the folder is missing. */
    if ((placement == PLACE_NUMBERED || placement == PLACE_AUTOMATIC) &&
        !path_make_parents(path, 0777, err))
        return false;
    return write_file(build, path, placement, progress, placed, err);
}
