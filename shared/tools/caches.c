#include "shared/tools/caches.h"

#include "shared/base/path.h"
#include "shared/tools/tool_table.h"

#include <ctype.h>
#include <string.h>

#define USER_CACHES "/.cache/"

enum {
    SHORTEST_DIGEST = 24
};

static bool ends_in_hex_folder(const char *path, const char *end)
{
    return end - path >= 3 && end[-1] == '/' && isxdigit((unsigned char)end[-2]) && end[-3] == '/';
}

/* ccache's and sccache's, wherever they are kept: 3/f/DIGEST, 3/stats, and a shared index. */
static bool is_in_compiler_cache(const char *path)
{
    const char *name = path_base(path);

    if (tool_file_is(path, FILE_BESIDE_CACHE))
        return true;
    if (ends_in_hex_folder(path, name))
        return (ends_in_hex_folder(path, name - 2) &&
                strspn(name, "0123456789abcdefghijklmnopqrstuvwxyz") >= SHORTEST_DIGEST) ||
               strncmp(name, "stats", strlen("stats")) == 0;
    return strstr(path, "/.ccache/") || strstr(path, USER_CACHES "ccache/");
}

/* Few paths pass this test, which spares the rest. */
static bool may_be_cache(const char *path)
{
    return tool_file_is(path, FILE_MAY_BE_CACHE) || tool_file_is(path, FILE_BESIDE_CACHE) ||
           ends_in_hex_folder(path, path_base(path));
}

static bool is_in_cache_folder(const char *path, const struct tool *tool)
{
    for (size_t i = 0; i < ARRAY_LEN(tool->cache_folders) && tool->cache_folders[i]; i++)
        if (strstr(path, tool->cache_folders[i]))
            return true;
    return false;
}

/* By convention a tool's folder has its name, perhaps with a suffix, as in .cache/go-build. */
static bool is_in_own_folder(const char *path, const char *tool)
{
    const char *folder = strstr(path, USER_CACHES);
    size_t length = strlen(tool);

    folder = folder ? folder + strlen(USER_CACHES) : "";
    return length > 0 && strncmp(folder, tool, length) == 0 && strchr(folder + length, '/') &&
           !isalnum((unsigned char)folder[length]);
}

static bool keeps_as_cache(const struct program *program, const char *path)
{
    struct tool_call call = tool_of_program(program);
    /* A script's arguments start with its interpreter. */
    struct tool_call first =
        tool_of_command((struct words){program->argv, MIN_OF(program->argc, 1)});

    if (is_in_cache_folder(path, first.tool))
        return true;
    /* ccache may go by the name of the compiler that it stands in for. */
    if (is_in_compiler_cache(path))
        return call.tool->style == STYLE_COMPILER || call.tool->style == STYLE_WRAPPER;
    return is_in_own_folder(path, call.name);
}

bool caches_hold(const struct program *program, const char *path)
{
    return may_be_cache(path) && keeps_as_cache(program, path);
}

bool caches_keep_compiles(const struct program *program)
{
    return words_listed(tool_of_program(program).name, "ccache sccache buildcache");
}

void caches_mark(struct build *build)
{
    struct file *files = build->files.items;

    for (size_t i = 0; i < build->accesses.count; i++) {
        const struct access *access = &build->accesses.items[i];

        if (access->kind == ACCESS_WRITE)
            files[access->file].is_cache = may_be_cache(files[access->file].path);
    }
    for (size_t i = 0; i < build->programs.count; i++)
        FOR_EACH_ACCESS (access, build, &build->programs.items[i])
            if (files[access->file].is_cache)
                files[access->file].is_cache =
                    keeps_as_cache(&build->programs.items[i], files[access->file].path);
}
