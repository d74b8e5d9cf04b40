#include "shared/model/paths.h"

#include "shared/base/hash.h"

#include <string.h>

const char *access_path(const struct build *build, const struct access *access,
                        enum access_kind kind)
{
    const struct file *file = &build->files.items[access->file];

    return access->kind == kind && !file->is_cache ? file->path : NULL;
}

void paths_add(struct paths *paths, const struct build *build, const struct program *program,
               enum access_kind kind)
{
    FOR_EACH_ACCESS (access, build, program) {
        const char *path = access_path(build, access, kind);

        if (path)
            *ARRAY_PUSH(paths) = path;
    }
}

void paths_drop_repeats(struct paths *paths)
{
    struct map place_by_hash = {0};
    size_t kept = 0;

    if (paths->count < 2)
        return;
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        uint64_t hash = hash_text(path);
        uint32_t place = map_get(&place_by_hash, hash);

        if (place == MAP_ABSENT || strcmp(paths->items[place], path) != 0) {
            map_put(&place_by_hash, hash, (uint32_t)kept);
            paths->items[kept++] = path;
        }
    }
    paths->count = kept;
    map_free(&place_by_hash);
}
