#include "cli/output/whole_file.h"

#include "shared/base/memory.h"
#include "shared/base/path.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

static bool write_draft(const char *draft, const struct buffer *contents, bool compressed)
{
    gzFile file = gzopen(draft, compressed ? "wbxe" : "wbxeT");

    if (!file)
        return false;

    bool written = gzfwrite(buffer_text(contents), 1, contents->size, file) == contents->size;
    return gzclose(file) == Z_OK && written;
}

bool whole_file_write(const char *path, const struct buffer *contents, struct error *err)
{
    char *draft = mem_printf("%s.%d.tmp", path, getpid());

    /* A killed run may have left one: in a container, each run has the same pid. */
    unlink(draft);

    bool done = write_draft(draft, contents, path_has_suffix(path, ".gz")) && !rename(draft, path);
    if (!done) {
        error_format_with_errno(err, "cannot write '%s'", path);
        unlink(draft);
    }
    free(draft);
    return done;
}
