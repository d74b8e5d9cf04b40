#include "shared/tools/declared/ninja_files.h"

#include "shared/base/clock.h"
#include "shared/base/hash.h"
#include "shared/base/path.h"
#include "shared/base/timespec.h"
#include "shared/model/bounds.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct lister {
    struct build *build;
    struct ninja_manifest *manifest;
    struct map file_by_path;
    struct buffer path;
    ARRAY(uint32_t) files;
    ARRAY(uint32_t) edges;  /* whose inputs are still to be listed */
    uint32_t *last_listers; /* by edge: the last one whose list it was part of, counted from 1 */
};

static uint64_t hash_path(const char *path)
{
    return hash_bytes(path, strlen(path));
}

/* An output stands for its path, and not the source that it replaced. */
static void index_files(struct lister *lister)
{
    const struct build *build = lister->build;

    for (int outputs = 0; outputs <= 1; outputs++)
        for (uint32_t i = 0; i < build->files.count; i++)
            if (!build->files.items[i].is_absent && build->files.items[i].is_output == outputs)
                map_put(&lister->file_by_path, hash_path(build->files.items[i].path), i);
}

static uint32_t look_at(struct lister *lister, const char *path)
{
    struct build *build = lister->build;
    char real[PATH_MAX];
    struct stat info;
    bool exists = stat(path, &info) == 0;
    uint32_t file =
        exists && realpath(path, real) ? map_get(&lister->file_by_path, hash_path(real)) : NO_FILE;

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

static uint32_t file_named(struct lister *lister, const char *name)
{
    path_resolve(&lister->path, lister->manifest->reading->folder, name);

    uint64_t key = hash_path(lister->path.data);
    uint32_t file = map_get(&lister->file_by_path, key);
    if (file == NO_FILE)
        map_put(&lister->file_by_path, key, file = look_at(lister, lister->path.data));
    return file;
}

/* A phony edge stands for its inputs, if it has any. */
static void list_inputs(struct lister *lister, uint32_t index)
{
    struct ninja_manifest *manifest = lister->manifest;

    for (*ARRAY_PUSH(&lister->edges) = index; lister->edges.count > 0;) {
        const struct ninja_edge *edge =
            &manifest->edges.items[lister->edges.items[--lister->edges.count]];

        for (uint32_t i = 0; i < edge->timed_inputs; i++) {
            const char *name = manifest->paths.items[edge->first_path + edge->output_count + i];
            uint32_t maker = ninja_manifest_maker(manifest, name);

            if (maker == NO_RULE || manifest->edges.items[maker].rule_scope != NO_SCOPE ||
                manifest->edges.items[maker].input_count == 0) {
                *ARRAY_PUSH(&lister->files) = file_named(lister, name);
            } else if (lister->last_listers[maker] != index + 1) {
                lister->last_listers[maker] = index + 1;
                *ARRAY_PUSH(&lister->edges) = maker;
            }
        }
    }
}

static void list_edge(struct lister *lister, uint32_t index, struct program *program)
{
    const struct ninja_manifest *manifest = lister->manifest;
    const struct ninja_edge *edge = &manifest->edges.items[index];

    lister->files.count = 0;
    list_inputs(lister, index);

    uint32_t input_count = (uint32_t)lister->files.count;
    for (uint32_t i = 0; i < edge->output_count; i++)
        *ARRAY_PUSH(&lister->files) =
            file_named(lister, manifest->paths.items[edge->first_path + i]);
    build_add_rule(lister->build, &program->sources, lister->files.items, input_count,
                   edge->output_count);
}

void ninja_files_add(struct run *run, struct ninja_manifest *manifest)
{
    struct lister lister = {run->build, manifest,
                            .last_listers = mem_alloc(manifest->edges.count, sizeof(uint32_t))};
    bool is_wanted = run->build->has_reads && !reading_failed(&run->reading);

    if (is_wanted)
        index_files(&lister);
    for (uint32_t i = 0; is_wanted && i < manifest->edges.count; i++) {
        uint32_t program = manifest->rules.list.items[i].program;

        if (program == NO_PROGRAM)
            continue;
        list_edge(&lister, i, &run->build->programs.items[program]);
        is_wanted = clock_ns(CLOCK_THREAD_CPUTIME_ID) < run->reading.deadline_ns;
    }
    map_free(&lister.file_by_path);
    buffer_free(&lister.path);
    free(lister.files.items);
    free(lister.edges.items);
    free(lister.last_listers);
}
