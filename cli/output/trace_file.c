#include "cli/output/trace_file.h"

#include "cli/support/message.h"
#include "cli/support/progress_line.h"
#include "shared/session/output.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

bool trace_file_write(const struct build *build, const char *path, struct error *err)
{
    struct buffer placed = {0};
    struct progress_line line;

    progress_line_start(&line);

    bool written = output_write(build, path, PLACE_REPLACE, &line.progress, &placed, err);
    progress_line_clear(&line);
    buffer_free(&placed);
    return written;
}

bool trace_file_replace(const struct build *build, const char *path, struct error *err)
{
    struct stat old;

    if (stat(path, &old) != 0)
        return error_from_errno(err, "cannot write the trace '%s'", path);

    /* A private trace is never readable by others, even for a moment. */
    mode_t mask = umask(~old.st_mode & 0777);
    bool written = trace_file_write(build, path, err);
    umask(mask);
    if (!written)
        return false;
    /* The times say which trace is the newest. Only root may keep another user as the owner. */
    utimensat(AT_FDCWD, path, (struct timespec[]){old.st_atim, old.st_mtim}, 0);
    if (chown(path, old.st_uid, old.st_gid) != 0)
        message_print("'%s' now belongs to you", path);
    chmod(path, old.st_mode & 0777);
    return true;
}
