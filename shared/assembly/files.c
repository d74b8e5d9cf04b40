#include "shared/assembly/files.h"

#include "shared/assembly/processes.h"
#include "shared/base/path.h"

#include <stdlib.h>
#include <string.h>

#define DELETED_MARK " (deleted)"

static uint32_t find_file(const struct assembly *assembly, uint64_t identity)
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

static uint32_t add_file(struct assembly *assembly, struct map *by_identity, uint64_t identity)
{
    uint32_t file = build_add_file(assembly->build, "");

    assembly->build->files.items[file].identity = identity;
    *ARRAY_PUSH(&assembly->files.users) =
        (struct file_users){NO_PROGRAM, NO_PROGRAM, NO_PROCESS, 0};
    map_put(by_identity, identity, file);
    return file;
}

bool files_concern(const struct assembly *assembly, const struct record_file *body,
                   const char *path)
{
    return *path == '/' || find_file(assembly, body->id) != NO_FILE;
}

static void note_contents(struct file *file, const struct record_file *body)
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
    uint32_t file = find_file(assembly, body->id);
    uint32_t program = process_at(assembly, process)->program;

    if (file != NO_FILE && body->use != FILE_WRITTEN) {
        add_access(assembly, file, program, ACCESS_READ, assembly->now_us);
        note_contents(&build->files.items[file], body);
    }

    /* A second link leaves the name as it is, unless the file was made without one. */
    bool keeps_name = file != NO_FILE && body->use == FILE_LINKED &&
                      !path_has_suffix(build->files.items[file].path, DELETED_MARK);
    if (body->use == FILE_READ || keeps_name || *path != '/')
        return;
    if (file == NO_FILE)
        file = add_file(assembly, &assembly->files.by_identity, body->id);

    struct file *written = &build->files.items[file];
    bool lost_name = *written->path && path_has_suffix(path, DELETED_MARK);
    if (!lost_name && strcmp(written->path, path) != 0)
        written->path = pool_copy(&build->pool, path, strlen(path));
    written->modified_ns = written->size = UNMEASURED;
    note_contents(written, body);
    assembly->files.users.items[file].opener = process;
    assembly->files.users.items[file].moves_before = (uint32_t)assembly->files.moves.list.count;
    add_access(assembly, file, program, ACCESS_WRITE, assembly->now_us);
}

void files_note_source(struct assembly *assembly, uint32_t process, const struct record_file *body,
                       const char *path)
{
    struct file_tracking *files = &assembly->files;
    struct build *build = assembly->build;

    if (find_file(assembly, body->id) != NO_FILE)
        return;

    uint32_t file = map_get(&files->source_by_identity, body->id);
    if (file == NO_FILE) {
        file = add_file(assembly, &files->source_by_identity, body->id);
        build->files.items[file].path = pool_copy(&build->pool, path, strlen(path));
        files->users.items[file].moves_before = (uint32_t)files->moves.list.count;
    }
    note_contents(&build->files.items[file], body);
    *ARRAY_PUSH(&files->source_reads) =
        (struct source_read){process_at(assembly, process)->program, file};
}

void files_note_unopened(struct assembly *assembly, uint32_t process,
                         const struct record_given *given)
{
    const struct process *owner = process_at(assembly, process);
    const uint32_t inputs[] = {find_file(assembly, given->program),
                               find_file(assembly, given->input)};
    uint32_t output = find_file(assembly, given->output);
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

/* Leaves out the files that never got a name. Returns each file's new index, or NO_FILE. */
static uint32_t *settle_names(struct assembly *assembly)
{
    struct build *build = assembly->build;
    uint32_t *places = mem_alloc(build->files.count, sizeof *places);
    uint32_t kept = 0;

    folder_moves_sort(&assembly->files.moves);
    for (size_t i = 0; i < build->files.count; i++) {
        struct file file = build->files.items[i];

        places[i] = path_has_suffix(file.path, DELETED_MARK) ? NO_FILE : kept;
        if (places[i] == NO_FILE)
            continue;
        file.path = folder_moves_follow(&assembly->files.moves, file.path,
                                        assembly->files.users.items[i].moves_before, &build->pool);
        build->files.items[kept++] = file;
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

static int compare_source_reads(const void *left, const void *right)
{
    const struct source_read *a = left, *b = right;

    return a->program != b->program ? COMPARE(a->program, b->program) : COMPARE(a->file, b->file);
}

static void store_sources(struct assembly *assembly, const uint32_t *places)
{
    struct source_read *reads = assembly->files.source_reads.items;
    size_t count = assembly->files.source_reads.count;
    ARRAY(uint32_t) set = {0};

    mem_sort(reads, count, sizeof *reads, compare_source_reads);
    for (size_t i = 0; i < count; i++) {
        uint32_t file = places[reads[i].file];
        bool ends_set = i + 1 == count || reads[i + 1].program != reads[i].program;

        if (file != NO_FILE && (set.count == 0 || set.items[set.count - 1] != file))
            *ARRAY_PUSH(&set) = file;
        if (ends_set && set.count > 0) {
            assembly->build->programs.items[reads[i].program].sources =
                build_add_sources(assembly->build, set.items, (uint32_t)set.count);
            set.count = 0;
        }
    }
    free(set.items);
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
    store_sources(assembly, places);
    free(places);
    files_free(assembly);
}

void files_free(struct assembly *assembly)
{
    map_free(&assembly->files.by_identity);
    map_free(&assembly->files.source_by_identity);
    free(assembly->files.source_reads.items);
    free(assembly->files.users.items);
    free(assembly->files.accessors.items);
    free(assembly->files.moves.list.items);
    assembly->files = (struct file_tracking){0};
}
