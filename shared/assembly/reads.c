#include "shared/assembly/reads.h"

#include "shared/assembly/files.h"
#include "shared/assembly/processes.h"
#include "shared/base/path.h"
#include "shared/journal/file_list.h"

#include <stdlib.h>

struct file_indexes {
    uint32_t *items;
    size_t count, capacity;
};

static const char *tidy(struct assembly *assembly, const char *path)
{
    path_resolve(&assembly->scratch, NULL, path);
    return buffer_text(&assembly->scratch);
}

static uint32_t add_source(struct assembly *assembly, struct record_file facts, const char *path)
{
    uint32_t file = files_add(assembly, &assembly->files.source_by_version,
                              record_file_version(&facts), tidy(assembly, path));

    facts.use = FILE_READ;
    assembly->build->files.items[file].identity = facts.id;
    files_note_contents(&assembly->build->files.items[file], &facts);
    return file;
}

/* A read is reported late, perhaps after the build has overwritten the file. So a version that is
 * known as a source comes first. */
static uint32_t file_read(struct assembly *assembly, const struct record_file *facts,
                          const char *path)
{
    uint32_t source = map_get(&assembly->files.source_by_version, record_file_version(facts));
    uint32_t output = files_find(assembly, facts->id);

    if (output != NO_FILE && (source == NO_FILE || !facts->inode))
        return output;
    if (source == NO_FILE)
        return add_source(assembly, *facts, path);
    assembly->files.users.items[source].is_wanted = true;
    return source;
}

static uint32_t file_missed(struct assembly *assembly, const char *path)
{
    uint64_t key = hash_text(path = tidy(assembly, path));
    uint32_t file = map_get(&assembly->files.absent_by_path, key);

    if (file == NO_FILE) {
        file = files_add(assembly, &assembly->files.absent_by_path, key, path);
        assembly->build->files.items[file].is_absent = true;
        assembly->files.users.items[file].is_wanted = false;
    }
    return file;
}

static struct read_batch *add_batch(struct assembly *assembly, uint32_t program,
                                    const uint32_t *files, uint32_t count, uint32_t miss_count)
{
    struct file_tracking *tracking = &assembly->files;
    struct read_batch *batch = ARRAY_PUSH(&tracking->batches);

    batch->program = program;
    batch->number = (uint32_t)tracking->batches.count - 1;
    batch->files = read_set_pack(files, count, miss_count, &tracking->batch_pool);
    return batch;
}

void reads_note_one(struct assembly *assembly, uint32_t process, const struct record_file *body,
                    const char *path)
{
    add_batch(assembly, process_at(assembly, process)->program,
              (uint32_t[]){file_read(assembly, body, path)}, 1, 0);
}

void reads_note_list(struct assembly *assembly, uint32_t process, const struct record *record)
{
    const uint8_t *next = (const uint8_t *)record->tail, *end = next + record->tail_size;
    bool are_misses = record->header.type == RECORD_MISSES;
    struct file_indexes files = {0};
    struct listed_file listed = {0};

    while (file_list_take(&next, end, &listed) && *listed.path == '/')
        *ARRAY_PUSH(&files) = are_misses ? file_missed(assembly, listed.path)
                                         : file_read(assembly, &listed.facts, listed.path);
    add_batch(assembly, process_at(assembly, process)->program, files.items,
              are_misses ? 0 : (uint32_t)files.count, are_misses ? (uint32_t)files.count : 0);
    free(files.items);
}

void reads_note_rule(struct assembly *assembly, uint32_t make, const struct record *record)
{
    const uint8_t *next = (const uint8_t *)record->tail, *end = next + record->tail_size;
    struct file_indexes files = {0};
    struct listed_file listed = {0};
    struct buffer path = {0};
    struct record_rule body;

    record_read_body(record, &body, sizeof body);

    uint32_t child = processes_find(
        assembly, (struct record_process){body.child_pid, record->header.origin.self.pid_space});
    if (child == NO_PROCESS || process_at(assembly, child)->parent != make ||
        !process_program(assembly, child))
        return;

    const struct program *first = process_first_program(assembly, child);
    while (first->cwd && file_list_take(&next, end, &listed)) {
        path_resolve(&path, first->cwd, listed.path);

        uint32_t file = listed.facts.inode ? file_read(assembly, &listed.facts, path.data)
                                           : file_missed(assembly, path.data);
        assembly->files.users.items[file].is_wanted = true;
        *ARRAY_PUSH(&files) = file;
    }
    if (next == end && body.output_count <= files.count)
        add_batch(assembly, (uint32_t)(first - assembly->build->programs.items), files.items,
                  (uint32_t)files.count - body.output_count, body.output_count)
            ->is_rule = true;
    buffer_free(&path);
    free(files.items);
}

void reads_note_displaced(struct assembly *assembly, const struct record_file *body,
                          const char *path)
{
    struct file_tracking *files = &assembly->files;
    uint32_t output = files_find(assembly, body->id);

    if (output != NO_FILE && body->use == 0)
        assembly->build->files.items[output].marks |= MARK_REMOVED;
    if (output != NO_FILE || *path != '/' || reads_find_displaced(assembly, path) != NO_FILE)
        return;

    uint32_t source = map_get(&files->source_by_version, record_file_version(body));
    if (source == NO_FILE) {
        source = add_source(assembly, *body, path);
        files->users.items[source].is_wanted = false;
    }
    if (body->use == 0)
        assembly->build->files.items[source].removed_us =
            assembly->build->start_time_ns / NS_PER_US + assembly->now_us;
    map_put(&files->displaced_by_path, hash_text(path), source);
}

uint32_t reads_find_displaced(const struct assembly *assembly, const char *path)
{
    const struct map *displaced = &assembly->files.displaced_by_path;

    return displaced->count > 0 ? map_get(displaced, hash_text(path)) : NO_FILE;
}

/* Under musl, the probe does not learn the exit code. */
static bool keeps_misses(const struct assembly *assembly, const struct read_batch *batch)
{
    const struct program *program = &assembly->build->programs.items[batch->program];

    return !batch->is_rule && (program->ending != ENDING_EXIT || program->status != 0);
}

void reads_settle_misses(struct assembly *assembly)
{
    for (size_t i = 0; i < assembly->files.batches.count; i++) {
        const struct read_batch *batch = &assembly->files.batches.items[i];

        for (struct file_cursor miss = read_set_misses(batch->files);
             keeps_misses(assembly, batch) && file_cursor_next(&miss);)
            assembly->files.users.items[miss.file].is_wanted = true;
    }
}

static int compare_batches(const void *left, const void *right)
{
    const struct read_batch *a = left, *b = right;

    return a->program != b->program ? COMPARE(a->program, b->program)
                                    : COMPARE(a->number, b->number);
}

/* `last_users` has, by file, the last program that was given it, counted from 1. */
static void gather(struct file_indexes *files, struct file_cursor cursor, uint32_t program,
                   const uint32_t *places, uint32_t *last_users)
{
    while (file_cursor_next(&cursor)) {
        uint32_t file = places[cursor.file];

        if (file != NO_FILE && last_users[file] != program + 1) {
            last_users[file] = program + 1;
            *ARRAY_PUSH(files) = file;
        }
    }
}

/* A rule may list one file both as an input and as an output. */
static void store_rule(struct build *build, const struct read_batch *batch, const uint32_t *places,
                       struct file_indexes *files)
{
    uint32_t output_count = 0;

    files->count = 0;
    for (struct file_cursor each = read_set_all(batch->files); file_cursor_next(&each);) {
        if (places[each.file] == NO_FILE)
            continue;
        *ARRAY_PUSH(files) = places[each.file];
        output_count += each.left < batch->files.miss_count;
    }
    build_add_rule(build, &build->programs.items[batch->program].reads, files->items,
                   (uint32_t)files->count - output_count, output_count);
}

void reads_store(struct assembly *assembly, const uint32_t *places)
{
    struct build *build = assembly->build;
    struct read_batch *batches = assembly->files.batches.items;
    size_t count = assembly->files.batches.count;
    uint32_t *last_users = mem_alloc(build->files.count, sizeof *last_users);
    struct file_indexes files = {0};

    mem_sort(batches, count, sizeof *batches, compare_batches);
    for (size_t first = 0, end = 0; first < count; first = end, files.count = 0) {
        uint32_t program = batches[first].program;

        for (; end < count && batches[end].program == program; end++)
            if (!batches[end].is_rule)
                gather(&files, read_set_reads(batches[end].files), program, places, last_users);

        uint32_t read_count = (uint32_t)files.count;
        for (size_t i = first; i < end; i++)
            if (keeps_misses(assembly, &batches[i]))
                gather(&files, read_set_misses(batches[i].files), program, places, last_users);
        if (files.count > 0)
            build->programs.items[program].reads =
                build_add_reads(build, files.items, read_count, (uint32_t)files.count - read_count);
        for (size_t i = first; i < end; i++)
            if (batches[i].is_rule)
                store_rule(build, &batches[i], places, &files);
    }
    free(files.items);
    free(last_users);
}
