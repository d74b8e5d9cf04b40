#include "shared/assembly/files.h"

#include "shared/assembly/processes.h"
#include "shared/assembly/reads.h"
#include "shared/base/path.h"

#include <stdlib.h>
#include <string.h>

#define DELETED_MARK " (deleted)"

uint32_t files_find(const struct assembly *assembly, uint64_t identity)
{
    return identity ? map_get(&assembly->files.by_identity, identity) : NO_FILE;
}

static void add_access(struct assembly *assembly, uint32_t file, uint32_t program,
                       enum access_kind kind, int64_t time_us)
{
    struct file_users *users = &assembly->files.users.items[file];
    uint32_t *last = kind == ACCESS_WRITE ? &users->last_writer : &users->last_reader;

    if (*last == program || users->last_writer == program)
        return;
    *last = program;
    assembly->build->files.items[file].is_output = true;
    *ARRAY_PUSH(&assembly->files.accessors) = program;
    *ARRAY_PUSH(&assembly->build->accesses) = (struct access){time_us, file, (uint8_t)kind};
}

uint32_t files_add(struct assembly *assembly, struct map *map, uint64_t key, const char *path)
{
    uint32_t file =
        build_add_file(assembly->build, pool_copy(&assembly->build->pool, path, strlen(path)));

    *ARRAY_PUSH(&assembly->files.users) = (struct file_users){
        NO_PROGRAM, NO_PROGRAM, NO_PROCESS, (uint32_t)assembly->files.moves.list.count, true};
    map_put(map, key, file);
    return file;
}

bool files_concern(const struct assembly *assembly, const struct record_file *body,
                   const char *path)
{
    return *path == '/' || files_find(assembly, body->id) != NO_FILE;
}

void files_note_contents(struct file *file, const struct record_file *body)
{
    /* Older probes gave neither. Opening a file to write it says nothing of what it will hold. */
    if ((body->modified_ns != 0 || body->size != 0) && !(body->use & FILE_WRITTEN)) {
        file->modified_ns = MAX_OF(body->modified_ns, 0);
        file->size = assembly_bounded(body->size);
    }
}

void files_note_use(struct assembly *assembly, uint32_t process, const struct record_file *body,
                    const char *path)
{
    struct build *build = assembly->build;
    uint32_t file = files_find(assembly, body->id);
    uint32_t program = process_at(assembly, process)->program;

    /* An inode that is used again within a tick of the clock gives the same identity. */
    if (file != NO_FILE && (build->files.items[file].marks & MARK_REMOVED) &&
        body->use == FILE_WRITTEN && !path_has_suffix(path, DELETED_MARK))
        file = NO_FILE;
    if (file != NO_FILE && body->use != FILE_WRITTEN) {
        add_access(assembly, file, program, ACCESS_READ, assembly->now_us);
        files_note_contents(&build->files.items[file], body);
    }

    /* A second link leaves the name as it is, unless the file was made without one. */
    bool keeps_name = file != NO_FILE && body->use == FILE_LINKED &&
                      !path_has_suffix(build->files.items[file].path, DELETED_MARK);
    if (body->use == FILE_READ || keeps_name || *path != '/')
        return;
    if (file == NO_FILE)
        file = files_add(assembly, &assembly->files.by_identity, body->id, path);

    struct file *written = &build->files.items[file];
    if (!path_has_suffix(path, DELETED_MARK) && strcmp(written->path, path) != 0)
        written->path = pool_copy(&build->pool, path, strlen(path));
    written->identity = body->id;
    if (body->use == FILE_RENAMED)
        written->marks &= (uint8_t)~MARK_REMOVED;
    written->marks |= (body->is_updated ? MARK_UPDATED : 0) |
                      (body->use & (FILE_RENAMED | FILE_LINKED) ? MARK_RENAMED : 0);
    written->modified_ns = written->size = UNMEASURED;
    files_note_contents(written, body);
    assembly->files.users.items[file].opener = process;
    assembly->files.users.items[file].moves_before = (uint32_t)assembly->files.moves.list.count;
    add_access(assembly, file, program, ACCESS_WRITE, assembly->now_us);
}

void files_note_unopened(struct assembly *assembly, uint32_t process,
                         const struct record_given *given)
{
    const struct process *owner = process_at(assembly, process);
    const uint32_t inputs[] = {files_find(assembly, given->program),
                               files_find(assembly, given->input)};
    uint32_t output = files_find(assembly, given->output);
    /* The exec of a silent program is taken as done long after it happened. */
    int64_t start_us = process_program(assembly, process)->start_us;

    for (size_t i = 0; i < ARRAY_LEN(inputs); i++)
        if (inputs[i] != NO_FILE)
            add_access(assembly, inputs[i], owner->program, ACCESS_READ, start_us);
    if (output == NO_FILE)
        return;

    /* A shell opens a redirection for its child. Further down, it is only an inherited log. */
    uint32_t opener = assembly->files.users.items[output].opener;
    if (opener == process || opener == owner->parent)
        add_access(assembly, output, owner->program, ACCESS_WRITE, start_us);
}

/* Leaves out the files that never got a name, or were only removed. Returns each file's new index,
 * or NO_FILE. */
static uint32_t *settle_names(struct assembly *assembly)
{
    struct build *build = assembly->build;
    struct file_users *users = assembly->files.users.items;
    struct file *files = build->files.items;
    uint32_t *places = mem_alloc(build->files.count, sizeof *places);
    uint32_t kept = 0;

    reads_settle_misses(assembly);
    folder_moves_sort(&assembly->files.moves);
    for (size_t i = 0; i < build->files.count; i++) {
        if (!files[i].is_absent)
            files[i].path = folder_moves_follow(&assembly->files.moves, files[i].path,
                                                users[i].moves_before, &build->pool);
        if (files[i].is_output &&
            (files[i].replaces = reads_find_displaced(assembly, files[i].path)) != NO_FILE)
            users[files[i].replaces].is_wanted = true;
    }
    for (size_t i = 0; i < build->files.count; i++)
        places[i] =
            users[i].is_wanted && !path_has_suffix(files[i].path, DELETED_MARK) ? kept++ : NO_FILE;
    for (size_t i = 0; i < build->files.count; i++) {
        if (files[i].replaces != NO_FILE)
            files[i].replaces = places[files[i].replaces];
        if (places[i] != NO_FILE)
            files[places[i]] = files[i];
    }
    build->files.count = kept;
    return places;
}

/* Each program's accesses end up together, still in order of time. */
static struct access *group_accesses(const struct assembly *assembly)
{
    const struct build *build = assembly->build;
    const uint32_t *accessors = assembly->files.accessors.items;
    struct access *grouped = mem_alloc(build->accesses.count, sizeof *grouped);
    struct program *programs = build->programs.items;
    uint32_t first = (uint32_t)build->accesses.count;

    for (size_t i = 0; i < build->accesses.count; i++)
        programs[accessors[i]].access_count++;
    for (size_t i = build->programs.count; i-- > 0; first -= programs[i].access_count)
        programs[i].first_access = first;
    for (size_t i = build->accesses.count; i-- > 0;)
        grouped[--programs[accessors[i]].first_access] = build->accesses.items[i];
    return grouped;
}

void files_store(struct assembly *assembly)
{
    struct build *build = assembly->build;
    struct file_users *users = assembly->files.users.items;

    map_free(&assembly->files.by_identity);

    uint32_t *places = settle_names(assembly);
    struct access *grouped = group_accesses(assembly);
    uint32_t kept = 0;

    free(build->accesses.items);
    build->accesses.items = grouped;
    build->accesses.capacity = build->accesses.count;
    for (size_t i = 0; i < build->files.count; i++)
        users[i].last_reader = users[i].last_writer = NO_PROGRAM;
    for (uint32_t i = 0; i < build->programs.count; i++) {
        struct program *program = &build->programs.items[i];
        uint32_t first = kept;
        int64_t time_us = 0;

        FOR_EACH_ACCESS (access, build, program) {
            uint32_t file = places[access->file];

            if (file == NO_FILE)
                continue;

            /* Programs that take turns at a file were noted at each turn. */
            uint32_t *last =
                access->kind == ACCESS_WRITE ? &users[file].last_writer : &users[file].last_reader;
            /* The records of two threads can be a little out of order. */
            time_us = MAX_OF(time_us, access->time_us - program->start_us);
            if (*last != i)
                grouped[kept++] = (struct access){time_us, file, access->kind};
            *last = i;
        }
        program->first_access = first;
        program->access_count = kept - first;
    }
    build->accesses.count = kept;
    reads_store(assembly, places);
    free(places);
    files_free(assembly);
}

void files_free(struct assembly *assembly)
{
    map_free(&assembly->files.by_identity);
    map_free(&assembly->files.source_by_version);
    map_free(&assembly->files.displaced_by_path);
    map_free(&assembly->files.absent_by_path);
    free(assembly->files.batches.items);
    pool_free(&assembly->files.batch_pool);
    free(assembly->files.users.items);
    free(assembly->files.accessors.items);
    free(assembly->files.moves.list.items);
    assembly->files = (struct file_tracking){0};
}
