#include "shared/tools/project_files.h"

#include "shared/base/path.h"
#include "shared/base/words.h"
#include "shared/signal_safe/chars.h"
#include "shared/tools/portable.h"

#include <string.h>

/* A project may still lie in one of these, as in /usr/src/app. */
static const char *const system_folders[] = {"/bin/",   "/etc/",       "/gnu/", "/lib/", "/lib32/",
                                             "/lib64/", "/nix/",       "/opt/", "/run/", "/sbin/",
                                             "/snap/",  "/usr/local/", "/usr/", "/var/"};

static const char *folder_of_build(const struct build *build, uint32_t program)
{
    if (build->invocations.count > 0)
        program = build->invocations.items[build->programs.items[program].invocation].root;
    else
        program = 0;
    return build->programs.items[program].cwd ? build->programs.items[program].cwd : "";
}

/* The length of the folders that both start with, less the last slash. */
static size_t shared_length(const char *folder, const char *path)
{
    size_t shared = 0;

    for (size_t i = 0; path[i]; i++) {
        if (path[i] == '/' && (folder[i] == '/' || folder[i] == '\0'))
            shared = i;
        if (path[i] != folder[i])
            break;
    }
    return shared;
}

bool project_file_is_own(const struct build *build, uint32_t program, const char *path)
{
    const char *folder = folder_of_build(build, program);
    size_t shared = shared_length(folder, path);
    const char *hidden = strstr(path + shared, "/.");

    if (hidden && (strchr(hidden + 1, '/') || folder[shared] != '\0'))
        return false;
    for (size_t i = 0; i < ARRAY_LEN(system_folders); i++)
        if (chars_after(path, system_folders[i]))
            return shared >= strlen(system_folders[i]);
    return true;
}

bool project_file_lists_dependencies(const char *path)
{
    return words_has_extension(path, "d dep P Po Plo Tpo");
}

bool project_file_is_library(const char *path)
{
    return words_has_extension(path, "a so rlib rmeta") || strstr(path_base(path), ".so.");
}

const char *project_file_shown(const struct build *build, const char *path)
{
    const char *folder = folder_of_build(build, 0), *inside = chars_after(path, folder);

    return *folder && inside && *inside == '/' ? inside + 1 : path;
}

bool project_file_add_portable(struct buffer *out, const struct build *build, const char *path)
{
    const char *folder = folder_of_build(build, 0), *name = path_base(path);
    size_t shared = project_file_is_own(build, 0, path) ? shared_length(folder, path) : 0;

    for (const char *rest = folder + shared; shared > 0 && (rest = strchr(rest, '/')); rest++)
        buffer_add(out, "/..");
    buffer_append(out, path + shared,
                  (size_t)(name - path) - MIN_OF(shared, (size_t)(name - path)));
    return portable_add_path(out, &(struct origin){folder, .keeps_folders = false}, path);
}
