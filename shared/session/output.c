#include "shared/session/output.h"

#include "shared/base/path.h"
#include "shared/base/staged_file.h"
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

bool output_check(const char *path, struct error *err)
{
    /* Opening a FIFO would end its reader's wait. */
    if (file_writer_is_stream(path))
        return strcmp(path, STANDARD_OUTPUT) == 0 || access(path, W_OK) == 0 ||
               error_from_errno(err, "cannot write the trace '%s'", path);

    struct staged_file trial;
    if (staged_file_open(&trial, path) < 0)
        return error_from_errno(err, "cannot write the trace '%s'", path);
    staged_file_close(&trial);
    return true;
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

/* These two are file placers, whose context is a buffer for the name that the trace got. */
static bool place_keeping_old(const char *staged, const char *path, void *context)
{
    struct buffer *placed = context;

    set_to_marked(placed, path, ".old");
    rename(path, placed->data);
    set_to_marked(placed, path, "");
    return rename(staged, path) == 0;
}

static bool place_numbered(const char *staged, const char *path, void *context)
{
    struct buffer *placed = context;

    for (int number = 1; rename_unless_taken(staged, placed->data) != 0; number++) {
        char mark[16];

        if (errno != EEXIST || number > MAX_NUMBER)
            return false;
        snprintf(mark, sizeof mark, "-%d", number);
        set_to_marked(placed, path, mark);
    }
    return true;
}

bool output_write(const struct build *build, const char *path, enum placement placement,
                  const struct progress *progress, struct buffer *placed, struct error *err)
{
    bool is_numbered = placement == PLACE_NUMBERED || placement == PLACE_AUTOMATIC;

    /* Nobody was there to be told beforehand that the folder is missing. */
    if (is_numbered && !path_make_parents(path, 0777, err))
        return false;

    struct file_writer *out = file_writer_open(path, FILE_WRITER_NO_WAIT, err);
    if (!out)
        return false;

    struct error cause;
    if (!trace_write(build, out, progress, &cause)) {
        file_writer_discard(out);
        return error_set(err, "cannot write the trace '%s': %s", path, cause.message);
    }
    set_to_marked(placed, path, "");
    if (placement == PLACE_REPLACE)
        return file_writer_close(out, err);
    return file_writer_close_with(out, is_numbered ? place_numbered : place_keeping_old, placed,
                                  err);
}
