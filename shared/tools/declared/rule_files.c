#include "shared/tools/declared/rule_files.h"

#include "shared/base/clock.h"
#include "shared/base/hash.h"
#include "shared/base/path.h"
#include "shared/base/timespec.h"
#include "shared/model/bounds.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* An output stands for its path, and not the source that it replaced. */
static void index_files(struct rule_files *files)
{
    const struct build *build = files->run->build;

    for (int outputs = 0; outputs <= 1; outputs++)
        for (uint32_t i = 0; i < build->files.count; i++)
            if (!build->files.items[i].is_absent && build->files.items[i].is_output == outputs)
                map_put(&files->file_by_path, hash_text(build->files.items[i].path), i);
}

static uint32_t look_at(struct rule_files *files, const char *path)
{
    struct build *build = files->run->build;
    char real[PATH_MAX];
    struct stat info;
    bool exists = stat(path, &info) == 0;
    uint32_t file =
        exists && realpath(path, real) ? map_get(&files->file_by_path, hash_text(real)) : NO_FILE;

    if (file != NO_FILE)
        return file;
    file = build_add_file(build, pool_copy(&build->pool, path, strlen(path)));
    build->files.items[file].is_absent = !exists;
    if (exists) {
        build->files.items[file].modified_ns = MAX_OF(timespec_ns(info.st_mtim), 0);
        build->files.items[file].size = MIN_OF(info.st_size, BOUND_BYTES);
    }
    return file;
}

bool rule_files_are_wanted(const struct rule_files *files)
{
    return files->run->build->has_reads && !reading_failed(&files->run->reading) &&
           clock_ns(CLOCK_THREAD_CPUTIME_ID) < files->run->reading.deadline_ns;
}

void rule_files_add(struct rule_files *files, const char *folder, const char *name)
{
    if (files->file_by_path.count == 0)
        index_files(files);
    path_resolve(&files->path, folder, name);

    uint64_t key = hash_text(files->path.data);
    uint32_t file = map_get(&files->file_by_path, key);
    if (file == NO_FILE)
        map_put(&files->file_by_path, key, file = look_at(files, files->path.data));
    *ARRAY_PUSH(&files->list) = file;
}

void rule_files_give(struct rule_files *files, uint32_t program, uint32_t output_count)
{
    struct build *build = files->run->build;

    build_add_rule(build, &build->programs.items[program].reads, files->list.items,
                   (uint32_t)files->list.count - output_count, output_count);
    files->list.count = 0;
}

void rule_files_free(struct rule_files *files)
{
    map_free(&files->file_by_path);
    buffer_free(&files->path);
    free(files->list.items);
}
