#include "shared/secrets/build_names.h"

#include "shared/base/hash.h"

#include <string.h>

static void add_path(struct build_names *names, const char *path)
{
    while (path && *path) {
        size_t length = strcspn(path, "/");
        const char *dot = memchr(path, '.', length);

        map_put(&names->hashes, hash_bytes(path, length), 0);
        if (dot)
            map_put(&names->hashes, hash_bytes(path, (size_t)(dot - path)), 0);
        path += length + (path[length] == '/');
    }
}

/* Such a path is interned, so its address tells whether it was seen before. */
static void add_shared_path(struct build_names *names, struct map *seen, const char *path)
{
    if (map_get(seen, (uintptr_t)path) != MAP_ABSENT)
        return;
    map_put(seen, (uintptr_t)path, 0);
    add_path(names, path);
}

static void gather(struct build_names *names)
{
    const struct build *build = names->build;
    struct map seen = {0};

    /* A program may look for a file named like any of its arguments. */
    for (size_t i = 0; i < build->files.count; i++)
        if (!build->files.items[i].is_absent)
            add_path(names, build->files.items[i].path);
    for (size_t i = 0; i < build->programs.count; i++) {
        add_shared_path(names, &seen, build->programs.items[i].exe);
        add_shared_path(names, &seen, build->programs.items[i].cwd);
    }
    map_free(&seen);
    names->is_gathered = true;
}

bool build_names_has(struct build_names *names, const char *word, size_t length)
{
    if (!names->is_gathered)
        gather(names);
    return map_get(&names->hashes, hash_bytes(word, length)) != MAP_ABSENT;
}

void build_names_free(struct build_names *names)
{
    map_free(&names->hashes);
}
