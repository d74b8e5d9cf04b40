#include "cli/support/build_tools.h"

#include "shared/signal_safe/roots.h"
#include "shared/signal_safe/shims.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const obstacles[] = {
    [EXECUTABLE_MUSL] = "uses musl",
    [EXECUTABLE_STATIC] = "is static",
    [EXECUTABLE_PRIVILEGED] = "is set-user-ID or set-group-ID",
    [EXECUTABLE_I386] = "is 32-bit",
    [EXECUTABLE_FOREIGN] = "is for another processor or C library",
};

static int by_name(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/* The names are globs, so the folders must be listed. The pool gets each name once. */
static void list_roots(struct pool *names)
{
    const char *roots = getenv("PROCTRACE_ROOTS"), *search_path = getenv("PATH");
    char *folders = mem_strdup(search_path ? search_path : "/bin:/usr/bin");

    for (char *rest = folders, *path; (path = strsep(&rest, ":"));) {
        DIR *folder = opendir(*path ? path : ".");

        if (!folder)
            continue;
        for (const struct dirent *entry; (entry = readdir(folder));)
            if (roots_include(roots, entry->d_name))
                pool_intern(names, entry->d_name);
        closedir(folder);
    }
    free(folders);
}

static struct build_tool inspect(const char *name, const char *path)
{
    struct build_tool tool = {name, path, WAY_BY_ITSELF, NULL};
    struct executable executable;

    executable_inspect(AT_FDCWD, path, &executable);
    tool.obstacle = executable.kind < ARRAY_LEN(obstacles) ? obstacles[executable.kind] : NULL;
    if (tool.obstacle)
        tool.way = roots_need_stand_in(&executable) ? WAY_BY_PARENT : WAY_NONE;
    return tool;
}

void build_tools_find(struct build_tools *tools)
{
    char path[PATH_MAX];

    *tools = (struct build_tools){0};
    shims_leave_path(environ);
    list_roots(&tools->names);
    /* Nothing is interned after this. */
    mem_sort(tools->names.interned.items, tools->names.interned.count, sizeof(char *), by_name);
    for (size_t i = 0; i < tools->names.interned.count; i++) {
        const char *name = tools->names.interned.items[i];

        if (executable_search(name, getenv("PATH"), path, sizeof path) == path)
            *ARRAY_PUSH(&tools->list) = inspect(name, pool_intern(&tools->paths, path));
    }
}

void build_tools_free(struct build_tools *tools)
{
    free(tools->list.items);
    pool_free(&tools->names);
    pool_free(&tools->paths);
}
