#include "cli/formats/file_series.h"

#include "shared/base/file_writer.h"
#include "shared/base/memory.h"
#include "shared/base/path.h"

#include <dirent.h>
#include <unistd.h>

bool file_series_write(const char *path, const struct buffer *contents, struct error *err)
{
    struct file_writer *out = file_writer_open(path, 0, err);

    if (!out)
        return false;
    file_writer_append(out, contents->data, contents->size);
    return file_writer_close(out, err);
}

bool file_series_remove(const char *folder, bool (*is_stale)(const char *name), struct error *err)
{
    DIR *listing = opendir(folder);
    bool done = true;

    if (!listing)
        return error_from_errno(err, "cannot list '%s'", folder);
    for (struct dirent *entry; done && (entry = readdir(listing));)
        if (is_stale(entry->d_name) && unlinkat(dirfd(listing), entry->d_name, 0) != 0)
            done = error_from_errno(err, "cannot remove '%s' from '%s'", entry->d_name, folder);
    closedir(listing);
    return done;
}
