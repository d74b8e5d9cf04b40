#include "cli/input/named_files.h"

#include "shared/base/memory.h"
#include "shared/base/path.h"
#include "shared/signal_safe/chars.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static size_t mark_path(const struct build *build, const char *path, bool *is_named)
{
    size_t count = 0;

    for (size_t i = 0; i < build->files.count; i++) {
        if (!build->files.items[i].is_absent && strcmp(build->files.items[i].path, path) == 0) {
            is_named[i] = true;
            count++;
        }
    }
    return count;
}

/* A source has the path by which it was first read, which may lead through links. */
static size_t mark_same_file(const struct build *build, const struct stat *wanted, bool *is_named)
{
    size_t count = 0;
    struct stat info;

    for (size_t i = 0; i < build->files.count; i++) {
        if (!build->files.items[i].is_absent && stat(build->files.items[i].path, &info) == 0 &&
            info.st_ino == wanted->st_ino && info.st_dev == wanted->st_dev) {
            is_named[i] = true;
            count++;
        }
    }
    return count;
}

static bool find_by_end(const struct build *build, const char *name, const char **found,
                        struct error *err)
{
    for (size_t i = 0; i < build->files.count; i++) {
        const char *path = build->files.items[i].path;
        size_t before = strlen(path) - strlen(name);

        if (build->files.items[i].is_absent || !path_has_suffix(path, name) || before == 0 ||
            path[before - 1] != '/')
            continue;
        if (*found && strcmp(*found, path) != 0)
            return error_set(err, "'%s' could be %s or %s: give more of its path", name, *found,
                             path);
        *found = path;
    }
    return true;
}

/* Whether one of it and the working folder holds the other. */
static bool is_near(const char *folder)
{
    char here[PATH_MAX], *there = path_join(folder ? folder : "", "");
    bool near =
        path_make_absolute("", here) && (chars_after(here, there) || chars_after(there, here));

    free(there);
    return near;
}

bool named_files_find(const struct build *build, const char *name, bool *is_named, size_t *count,
                      struct error *err)
{
    const char *by_end = NULL;
    struct buffer path = {0};
    struct stat info;
    char here[PATH_MAX];
    bool exists = stat(name, &info) == 0;

    if (exists && S_ISDIR(info.st_mode))
        return error_set(err, "'%s' is a folder: name the files in it", name);
    path_resolve(&path, NULL, path_make_absolute(name, here) ? here : name);
    *count = mark_path(build, path.data, is_named) +
             (exists ? mark_same_file(build, &info, is_named) : 0);
    path_resolve(&path, build->programs.items[0].cwd, name);
    if (*count == 0)
        *count = mark_path(build, path.data, is_named);
    buffer_free(&path);
    /* A file that is here is not the build's only if the build was here too. */
    if (*count > 0 || (exists && is_near(build->programs.items[0].cwd)))
        return true;
    if (!find_by_end(build, name, &by_end, err))
        return false;
    if (!by_end)
        return exists || error_set(err, "there is no file '%s', here or in the trace", name);
    *count = mark_path(build, by_end, is_named);
    return true;
}
