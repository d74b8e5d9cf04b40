#include "shared/assembly/files.h"

#include "shared/assembly/processes.h"
#include "shared/base/path.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define NO_FILE MAP_ABSENT
#define DELETED_MARK " (deleted)"

static uint32_t find_file(const struct assembly *assembly, uint64_t id)
{
    return id ? map_get(&assembly->file_by_id, id) : NO_FILE;
}

static void add_access(struct assembly *assembly, uint32_t file, uint32_t program, bool is_output)
{
    struct written_file *written = &assembly->files.items[file];
    uint32_t *last = is_output ? &written->last_writer : &written->last_reader;

    if (*last == program || written->last_writer == program)
        return;
    *last = program;
    *ARRAY_PUSH(&assembly->accesses) = (struct file_access){program, file & INT32_MAX, is_output};
}

static uint32_t add_file(struct assembly *assembly, uint64_t id)
{
    uint32_t file = (uint32_t)assembly->files.count;

    *ARRAY_PUSH(&assembly->files) = (struct written_file){
        .last_writer = NO_PROGRAM,
        .last_reader = NO_PROGRAM,
        .opener = NO_PROCESS,
    };
    map_put(&assembly->file_by_id, id, file);
    return file;
}

bool files_concern(const struct assembly *assembly, const struct record_file *body,
                   const char *path)
{
    return *path == '/' || find_file(assembly, body->id) != NO_FILE;
}

void files_note_use(struct assembly *assembly, uint32_t process, const struct record_file *body,
                    const char *path)
{
    uint32_t file = find_file(assembly, body->id);
    uint32_t program = process_at(assembly, process)->program;

    /* Whoever renames or links a file had to wait for it, as a reader does. */
    if (file != NO_FILE && body->use != FILE_WRITTEN)
        add_access(assembly, file, program, false);

    /* A second link leaves the name as it is, unless the file was made without one. */
    bool keeps_name = file != NO_FILE && body->use == FILE_LINKED &&
                      !path_has_suffix(assembly->files.items[file].path, DELETED_MARK);
    if (body->use == FILE_READ || keeps_name || *path != '/')
        return;
    if (file == NO_FILE)
        file = add_file(assembly, body->id);
    assembly->files.items[file].path = pool_intern(&assembly->build->pool, path);
    assembly->files.items[file].opener = process;
    add_access(assembly, file, program, true);
}

void files_note_given(struct assembly *assembly, uint32_t process, const struct record_given *given)
{
    const struct process *owner = process_at(assembly, process);
    const uint32_t inputs[] = {find_file(assembly, given->program),
                               find_file(assembly, given->input)};
    uint32_t output = find_file(assembly, given->output);

    for (size_t i = 0; i < ARRAY_LEN(inputs); i++)
        if (inputs[i] != NO_FILE)
            add_access(assembly, inputs[i], owner->program, false);
    if (output == NO_FILE)
        return;

    /* A shell opens a redirection for its child. Further down, it is only an inherited log. */
    uint32_t opener = assembly->files.items[output].opener;
    if (opener == process || opener == owner->parent)
        add_access(assembly, output, owner->program, true);
}

static bool is_hex_folder(const char *path, const char *end)
{
    return end - path >= 3 && end[-1] == '/' && isxdigit((unsigned char)end[-2]) && end[-3] == '/';
}

/* What one step leaves in a cache another may find there, but it would not have waited for it. */
static bool is_cache(const char *path, const char *build_folder)
{
    static const char *const marks[] = {"/.cache/", "/.ccache/", "/__pycache__/", "/hsperfdata_"};
    const char *name = path_base(path);

    for (size_t i = 0; i < ARRAY_LEN(marks); i++)
        if (strstr(path, marks[i]) && !strstr(build_folder, marks[i]))
            return true;
    /* ccache and sccache, wherever they are kept: 3/f/HASH, 3/stats, and a shared index. */
    if (is_hex_folder(path, name))
        return (is_hex_folder(path, name - 2) && strlen(name) >= 24) ||
               strncmp(name, "stats", 5) == 0 || strcmp(name, "CACHEDIR.TAG") == 0;
    return strncmp(name, "inode-cache", 11) == 0;
}

static void forget_unwanted_files(struct assembly *assembly)
{
    const char *build_folder = process_program(assembly, 0)->cwd;

    for (size_t i = 0; i < assembly->files.count; i++) {
        const char **path = &assembly->files.items[i].path;

        if (path_has_suffix(*path, DELETED_MARK) ||
            is_cache(*path, build_folder ? build_folder : ""))
            *path = NULL;
    }
}

/* Each program's accesses end up together, its outputs first, in the order that they were made. */
static const char **group_paths(struct assembly *assembly)
{
    struct program *programs = assembly->build->programs.items;
    size_t count = assembly->build->programs.count, total = 0;
    uint32_t(*next)[2] = mem_alloc(count, sizeof *next);

    for (size_t i = 0; i < assembly->accesses.count; i++) {
        struct file_access access = assembly->accesses.items[i];

        ++*(access.is_output ? &programs[access.program].output_count
                             : &programs[access.program].input_count);
    }

    const char **paths =
        pool_alloc(&assembly->build->pool, assembly->accesses.count, sizeof *paths);
    for (size_t i = 0; i < count; i++) {
        programs[i].files = paths + total;
        next[i][true] = (uint32_t)total;
        next[i][false] = (uint32_t)total + programs[i].output_count;
        total += programs[i].output_count + programs[i].input_count;
    }
    for (size_t i = 0; i < assembly->accesses.count; i++) {
        struct file_access access = assembly->accesses.items[i];

        paths[next[access.program][access.is_output]++] = assembly->files.items[access.file].path;
    }
    free(next);
    return paths;
}

/* Copies the paths that are wanted and that the list has not had yet. */
static uint32_t keep_distinct(const char **to, const char *const *from, uint32_t count,
                              struct map *last_list, uint32_t list)
{
    uint32_t kept = 0;

    for (uint32_t i = 0; i < count; i++) {
        if (!from[i] || map_get(last_list, (uintptr_t)from[i]) == list)
            continue;
        if (count > 1)
            map_put(last_list, (uintptr_t)from[i], list);
        to[kept++] = from[i];
    }
    return kept;
}

void files_store(struct assembly *assembly)
{
    struct map last_list = {0};

    map_free(&assembly->file_by_id);
    if (assembly->accesses.count == 0)
        return;
    forget_unwanted_files(assembly);

    const char **paths = group_paths(assembly);
    for (uint32_t i = 0; i < assembly->build->programs.count; i++) {
        struct program *program = &assembly->build->programs.items[i];
        const char **own = paths + (program->files - paths), **inputs = own + program->output_count;

        program->output_count = keep_distinct(own, own, program->output_count, &last_list, 2 * i);
        program->input_count = keep_distinct(own + program->output_count, inputs,
                                             program->input_count, &last_list, 2 * i + 1);
    }
    map_free(&last_list);
}

void files_free(struct assembly *assembly)
{
    map_free(&assembly->file_by_id);
    free(assembly->files.items);
    free(assembly->accesses.items);
}
