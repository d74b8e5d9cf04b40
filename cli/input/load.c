#include "cli/input/load.h"

#include "cli/input/reader.h"

#include <fcntl.h>

bool load_build(const char *path, struct build *build, const char **shown, struct error *err)
{
    path = pool_intern(&build->pool, path ? path : "proctrace.json");
    if (shown)
        *shown = path;

    int fd = open(path, O_RDONLY | O_CLOEXEC);
    return fd >= 0 ? trace_read(fd, path, NULL, build, err)
                   : error_from_errno(err, "cannot open '%s'", path);
}

bool load_previous_build(struct build *build, const char **shown, struct error *err)
{
    return load_build("proctrace.old.json", build, shown, err);
}
