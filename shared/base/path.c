#include "shared/base/path.h"

#include "shared/base/memory.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

bool path_has_suffix(const char *path, const char *suffix)
{
    size_t length = strlen(path), suffix_length = strlen(suffix);

    return length >= suffix_length && strcmp(path + length - suffix_length, suffix) == 0;
}

bool path_is_folder(const char *path)
{
    struct stat info;

    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

/* Returns false if there is no name to drop, as at the start of a relative path. */
static bool drop_last_name(struct buffer *out)
{
    const char *text = buffer_text(out);
    const char *name = path_base(text);
    size_t offset = (size_t)(name - text);

    if (out->size == 0 || strcmp(name, "..") == 0)
        return false;
    buffer_truncate(out, offset > 1 ? offset - 1 : offset);
    return true;
}

static void add_names(struct buffer *out, const char *path)
{
    if (*path == '/' && out->size == 0)
        buffer_add_char(out, '/');
    while (*(path += strspn(path, "/"))) {
        size_t length = strcspn(path, "/");
        bool dot = length == 1 && path[0] == '.';
        bool dot_dot = length == 2 && path[0] == '.' && path[1] == '.';

        if (!dot && !(dot_dot && drop_last_name(out))) {
            if (out->size > 0 && out->data[out->size - 1] != '/')
                buffer_add_char(out, '/');
            buffer_append(out, path, length);
        }
        path += length;
    }
}

void path_resolve(struct buffer *out, const char *folder, const char *path)
{
    buffer_truncate(out, 0);
    if (folder && *path != '/')
        add_names(out, folder);
    add_names(out, path);
    if (out->size == 0)
        buffer_add_char(out, '.');
}

bool path_make_absolute(const char *path, char absolute[PATH_MAX])
{
    absolute[0] = '\0';
    if (*path != '/' && !getcwd(absolute, PATH_MAX))
        return false;

    size_t length = strlen(absolute), room = PATH_MAX - length;
    errno = ENAMETOOLONG;
    return (size_t)snprintf(absolute + length, room, "%s%s", length > 1 ? "/" : "", path) + 1 <
           room;
}

bool path_make_parents(const char *path, unsigned mode, struct error *err)
{
    char folder[PATH_MAX];
    size_t length = strlen(path);
    struct stat info;

    if (length >= sizeof folder) {
        errno = ENAMETOOLONG;
        return error_from_errno(err, "cannot make the folder of '%s'", path);
    }
    memcpy(folder, path, length + 1);
    for (size_t i = 1; i < length; i++) {
        if (folder[i] != '/')
            continue;
        folder[i] = '\0';
        if (stat(folder, &info) != 0 && mkdir(folder, mode) != 0 && errno != EEXIST)
            return error_from_errno(err, "cannot make the folder '%s'", folder);
        folder[i] = '/';
    }
    return true;
}

bool path_make_folder(const char *folder, struct error *err)
{
    char *inside = mem_printf("%s/.", folder);
    bool made = path_make_parents(inside, 0777, err);

    if (made && access(inside, W_OK) != 0)
        made = error_from_errno(err, "cannot write in '%s'", folder);
    free(inside);
    return made;
}

char *path_join(const char *folder, const char *name)
{
    return mem_printf("%s%s%s", folder, path_has_suffix(folder, "/") ? "" : "/", name);
}
