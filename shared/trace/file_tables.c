#include "shared/trace/file_tables.h"

#include "shared/base/text.h"
#include "shared/merge/invocations.h"
#include "shared/signal_safe/source_names.h"
#include "shared/trace/tables.h"

#include <stdlib.h>

enum {
    CELLS_PER_ACCESS = 3,
    MOST_PER_ROW = 4096, /* a program with more accesses or reads has several rows */
    DIGIT_BITS = 5,
    MORE_DIGITS = 1 << DIGIT_BITS,
    MOST_DIGITS = 7, /* of a step between two files */
};

/* Lists of files are in the Base64 VLQ of source maps, in which a read takes 1 to 4 bytes. */
static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/* JSON can hold only valid UTF-8, so any other path is also spelled out in hex. */
static void write_odd_path(struct json_writer *json, const char *path)
{
    struct buffer hex = {0};
    const char *rest = path;
    uint32_t code_point;

    for (size_t size = 1; *rest && size > 0; rest += size)
        size = (signed char)*rest > 0 ? 1 : text_decode(rest, &code_point);
    if (!*rest)
        return;
    for (; *path; path++)
        buffer_printf(&hex, "%02x", (unsigned char)*path);
    json_write_text(json, NULL, hex.data);
    buffer_free(&hex);
}

static void write_file(struct table_writer *tables, const struct file *file, size_t index)
{
    struct json_writer *json = tables->json;

    table_add_row(tables, "files");
    json_begin_array(json, NULL);
    json_write_integer(json, NULL, (int64_t)index);
    json_write_text(json, NULL, file->path);
    json_write_hex(json, NULL, file->identity);
    json_write_hex(json, NULL, (uint64_t)MAX_OF(file->modified_ns, 0));
    json_write_integer(json, NULL, file->size);
    write_odd_path(json, file->path);
    json_end(json);
}

static void write_output(struct table_writer *tables, const struct file *files, size_t index)
{
    const struct file *file = &files[index];
    bool replaces = file->replaces != NO_FILE;
    int64_t removed_us = replaces ? files[file->replaces].removed_us : 0;
    const int64_t cells[] = {(int64_t)index, file->marks, file->replaces, removed_us};

    if (file->marks || replaces)
        table_add_row_of_numbers(tables, "written", cells, removed_us > 0 ? 4 : replaces ? 3 : 2);
}

static uint32_t first_source(const struct build *build, const struct program *program)
{
    FOR_EACH_READ (read, build, program)
        if (source_names_include(build->files.items[read.file].path))
            return build->files.items[read.file].is_output ? NO_FILE : read.file;
    return NO_FILE;
}

/* A row of `uses` is a program's id, how many accesses follow, those, and then its first source. */
static void write_uses(struct table_writer *tables, const struct build *build, uint32_t index,
                       int64_t *cells)
{
    const struct program *program = &build->programs.items[index];
    const struct access *access = build_first_access(build, program);
    uint32_t accesses_left = program->access_count;

    for (uint32_t source = first_source(build, program); accesses_left > 0 || source != NO_FILE;
         source = NO_FILE) {
        uint32_t access_count = MIN_OF(accesses_left, MOST_PER_ROW);
        size_t count = 0;

        cells[count++] = (int64_t)index + 1;
        cells[count++] = access_count;
        for (uint32_t i = 0; i < access_count; i++, access++) {
            cells[count++] = access->file;
            cells[count++] = access->kind;
            cells[count++] = access->time_us;
        }
        accesses_left -= access_count;
        if (source != NO_FILE)
            cells[count++] = source;
        table_add_row_of_numbers(tables, "uses", cells, count);
    }
}

/* Takes up to `most` files off the cursor. */
static void write_list(struct json_writer *json, struct file_cursor *cursor, uint32_t most,
                       char *text)
{
    char *next = text;

    for (uint64_t last = 0; most > 0 && file_cursor_next(cursor); most--, last = cursor->file) {
        uint64_t step =
            cursor->file >= last ? 2 * (cursor->file - last) : 2 * (last - cursor->file) + 1;

        for (; step >= MORE_DIGITS; step >>= DIGIT_BITS)
            *next++ = digits[MORE_DIGITS + step % MORE_DIGITS];
        *next++ = digits[step];
    }
    *next = '\0';
    json_write_text(json, NULL, text);
}

static void write_set(struct table_writer *tables, const char *table, struct read_set set,
                      uint32_t index, char *text)
{
    struct file_cursor reads = read_set_reads(set), misses = read_set_misses(set);

    while (reads.left > 0 || misses.left > 0) {
        table_add_row(tables, table);
        json_begin_array(tables->json, NULL);
        json_write_integer(tables->json, NULL, (int64_t)index + 1);
        write_list(tables->json, &reads, MOST_PER_ROW, text);
        if (reads.left == 0 && misses.left > 0)
            write_list(tables->json, &misses, MOST_PER_ROW, text);
        json_end(tables->json);
    }
}

void file_tables_write(struct json_writer *json, const struct build *build)
{
    struct table_writer tables = {.json = json, .event_name = TRACE_FILES_EVENT};
    int64_t *cells = mem_alloc(3 + CELLS_PER_ACCESS * MOST_PER_ROW, sizeof *cells);
    char *text = mem_alloc(1 + MOST_DIGITS * MOST_PER_ROW, 1);

    for (size_t i = 0; i < build->files.count; i++)
        write_file(&tables, &build->files.items[i], i);
    for (size_t i = 0; i < build->files.count; i++)
        write_output(&tables, build->files.items, i);
    for (uint32_t i = 0; i < build->programs.count; i++)
        write_uses(&tables, build, i, cells);
    for (uint32_t i = 0; i < build->programs.count; i++)
        write_set(&tables, "reads", program_reads(build, &build->programs.items[i]), i, text);
    for (uint32_t i = 0; i < build->programs.count; i++)
        write_set(&tables, "rules", program_rule(build, &build->programs.items[i]), i, text);
    table_writer_finish(&tables);
    free(text);
    free(cells);
}

static const char *take_odd_path(struct row *row)
{
    const char *hex = row_take_text(row);
    size_t size = strspn(hex, "0123456789abcdef") / 2;
    char *path = pool_alloc(&row->parser->build->pool, size + 1, 1);

    for (size_t i = 0; i < size; i++)
        path[i] = (char)strtoul((char[]){hex[2 * i], hex[2 * i + 1], '\0'}, NULL, 16);
    return path;
}

static void read_file(struct row *row)
{
    struct build *build = row->parser->build;
    struct file file = {.replaces = NO_FILE};

    row_take_number(row, (int64_t)build->files.count, (int64_t)build->files.count);

    const char *path = row_take_text(row);
    file.identity = row_take_hex(row);
    file.modified_ns = (int64_t)(row_take_hex(row) & INT64_MAX);
    file.size = row_take_number(row, UNMEASURED, BOUND_BYTES);
    if (file.modified_ns == 0)
        file.modified_ns = UNMEASURED;
    file.path = row_has_more(row) && row->next->type == NODE_STRING && *row->next->text
                    ? take_odd_path(row)
                    : pool_copy(&build->pool, path, strlen(path));
    *ARRAY_PUSH(&build->files) = file;
}

static void read_output(struct row *row)
{
    struct build *build = row->parser->build;
    uint32_t output = row_take_index(row, build->files.count);

    if (row->is_bad)
        return;
    build->files.items[output].marks = (uint8_t)row_take_number(row, 0, UINT8_MAX);
    if (!row_has_more(row))
        return;

    uint32_t source = build->files.items[output].replaces = row_take_index(row, build->files.count);
    if (!row->is_bad && row_has_more(row))
        build->files.items[source].removed_us = row_take_number(row, 0, INT64_MAX);
}

static void pack_set(struct trace_parser *parser)
{
    struct unpacked_reads *reads = &parser->reads;
    struct build *build = parser->build;
    uint32_t count = (uint32_t)reads->files.count - reads->miss_count;
    uint32_t sources = map_get(&parser->reads_by_id, (uint64_t)reads->id);

    if (reads->files.count == 0)
        return;
    for (size_t i = 0; reads->is_rule && i < reads->files.count; i++) {
        struct file *file = &build->files.items[reads->files.items[i]];

        file->is_absent = !file->is_output && file->size == UNMEASURED;
    }
    if (reads->is_rule)
        build_add_rule(build, &sources, reads->files.items, count, reads->miss_count);
    else
        sources = build_add_reads(build, reads->files.items, count, reads->miss_count);
    map_put(&parser->reads_by_id, (uint64_t)reads->id, sources);
    reads->files.count = reads->miss_count = 0;
}

/* Returns how many files it had. */
static uint32_t take_list(struct row *row)
{
    struct trace_parser *parser = row->parser;
    int64_t file = 0, step = 0;
    uint32_t count = 0;
    unsigned shift = 0;

    for (const char *next = row_take_text(row); *next && !row->is_bad; next++) {
        const char *digit = strchr(digits, *next);

        if (!digit || shift == MOST_DIGITS * DIGIT_BITS) {
            row->is_bad = true;
            break;
        }
        step |= (int64_t)((digit - digits) % MORE_DIGITS) << shift;
        shift += DIGIT_BITS;
        if (digit - digits >= MORE_DIGITS)
            continue;
        file += step % 2 ? -(step / 2) : step / 2;
        step = shift = 0;
        row->is_bad = file < 0 || file >= (int64_t)parser->build->files.count;
        *ARRAY_PUSH(&parser->reads.files) = (uint32_t)file;
        count++;
    }
    row->is_bad |= shift > 0;
    return count;
}

static void read_set(struct row *row, bool is_rule)
{
    struct unpacked_reads *reads = &row->parser->reads;
    int64_t id = row_take_number(row, 1, INT64_MAX);

    if (id != reads->id || is_rule != reads->is_rule)
        pack_set(row->parser);
    reads->is_rule = is_rule;
    reads->id = id;
    if (take_list(row) > 0 && reads->miss_count > 0)
        row->is_bad = true;
    if (row_has_more(row))
        reads->miss_count += take_list(row);
}

static void read_reads(struct row *row)
{
    read_set(row, false);
}

static void read_rule(struct row *row)
{
    read_set(row, true);
}

static void read_uses(struct row *row)
{
    struct trace_parser *parser = row->parser;
    struct build *build = parser->build;
    size_t count = parser->file_uses.count;
    int64_t last_id = count > 0 ? parser->file_uses.items[count - 1].id : 1;
    int64_t id = row_take_number(row, last_id, INT64_MAX);

    if (count == 0 || id != last_id)
        *ARRAY_PUSH(&parser->file_uses) =
            (struct file_use_row){id, (uint32_t)build->accesses.count, 0};
    for (int64_t left = row_take_number(row, 0, MOST_PER_ROW); left > 0 && !row->is_bad; left--) {
        struct access *access = ARRAY_PUSH(&build->accesses);

        access->file = row_take_index(row, build->files.count);
        access->kind = (uint8_t)row_take_number(row, ACCESS_READ, ACCESS_WRITE);
        access->time_us = row_take_number(row, UNMEASURED, BOUND_TIME_US);
        parser->file_uses.items[parser->file_uses.count - 1].access_count++;
        if (!row->is_bad)
            build->files.items[access->file].is_output = true;
    }
    if (!row_has_more(row))
        return;

    /* A row of `reads` takes its place, but the oldest traces have none. */
    uint32_t source = row_take_index(row, build->files.count);
    map_put(&parser->reads_by_id, (uint64_t)id, build_add_sources(build, &source, 1));
}

bool file_tables_read(struct trace_parser *parser, const struct node *args)
{
    struct build *build = parser->build;

    parser->has_lost_file_tables |= parser->ignores_file_tables;
    if (parser->ignores_file_tables ||
        (table_read(parser, node_get(args, "files"), read_file) &&
         table_read(parser, node_get(args, "written"), read_output) &&
         table_read(parser, node_get(args, "uses"), read_uses) &&
         table_read(parser, node_get(args, "reads"), read_reads) &&
         table_read(parser, node_get(args, "rules"), read_rule)))
        return true;
    build->files.count = build->accesses.count = build->read_sets.count = 0;
    parser->file_uses.count = parser->reads.files.count = 0;
    map_free(&parser->reads_by_id);
    parser->ignores_file_tables = parser->has_lost_file_tables = true;
    parser->fault = (struct error){0};
    return true;
}

/* So that a slice which a script added is joined to the recorded ones. */
static void index_paths(struct trace_parser *parser)
{
    struct build *build = parser->build;

    for (; parser->programs_in_file_by_path < build->programs.count;
         parser->programs_in_file_by_path++) {
        const struct program *program = &build->programs.items[parser->programs_in_file_by_path];

        FOR_EACH_ACCESS (access, build, program) {
            const char *path = pool_intern(&build->pool, build->files.items[access->file].path);

            map_put(&parser->file_by_path, invocation_key(path, program->invocation), access->file);
        }
    }
}

static bool read_paths(struct trace_parser *parser, const struct node *list, enum access_kind kind,
                       struct program *program)
{
    struct build *build = parser->build;

    if (!list || !parser_check_texts(parser, list))
        return !list;
    if (parser->file_uses.count > 0)
        index_paths(parser);
    FOR_EACH_NODE (item, list) {
        const char *path = pool_intern(&build->pool, item->text);
        uint64_t key = invocation_key(path, program->invocation);
        uint32_t file = map_get(&parser->file_by_path, key);

        if (file == MAP_ABSENT) {
            file = build_add_file(build, path);
            map_put(&parser->file_by_path, key, file);
        }
        build_add_access(build, program, (struct access){UNMEASURED, file, (uint8_t)kind});
    }
    return true;
}

static int compare_ids(const void *id, const void *row)
{
    return COMPARE(*(const int64_t *)id, ((const struct file_use_row *)row)->id);
}

bool file_tables_give(struct trace_parser *parser, int64_t id, const struct node *args,
                      struct program *program)
{
    const struct file_use_row *row = NULL;

    pack_set(parser);
    parser->ignores_file_tables = true;

    uint32_t reads = map_get(&parser->reads_by_id, (uint64_t)id);
    program->reads = reads == MAP_ABSENT ? NO_READS : reads;
    if (parser->file_uses.count > 0)
        row = bsearch(&id, parser->file_uses.items, parser->file_uses.count, sizeof *row,
                      compare_ids);
    if (!row)
        return read_paths(parser, node_get(args, "outputs"), ACCESS_WRITE, program) &&
               read_paths(parser, node_get(args, "inputs"), ACCESS_READ, program);
    program->first_access = row->first_access;
    program->access_count = row->access_count;
    return true;
}
