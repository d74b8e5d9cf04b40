/* The entries of an older file, which an incremental build updates. It may be CMake's or Bear's, so
 * those that stay are kept as they are written. */
#include "cli/formats/compile_commands/database.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#define JSON_BLANKS " \t\r\n"

struct updater {
    struct database *database;
    struct map new_commands, new_sources; /* the keys of the build's entries */
    struct driver_files files;
    struct buffer words;
};

/* A file that is not there is empty. */
static bool load(const char *path, struct buffer *text, struct error *err)
{
    struct stat info;
    char chunk[64 * KIB];
    int length = 0, status;

    if (stat(path, &info) != 0 || !S_ISREG(info.st_mode))
        return true;

    gzFile file = gzopen(path, "rbe");
    if (!file)
        return error_from_errno(err, "cannot read '%s' to update it", path);
    while (MAX_OF(info.st_size, (int64_t)text->size) <= DATABASE_MAX_BYTES &&
           (length = gzread(file, chunk, sizeof chunk)) > 0)
        buffer_append(text, chunk, (size_t)length);
    status = gzclose(file);
    if (MAX_OF(info.st_size, (int64_t)text->size) > DATABASE_MAX_BYTES)
        return error_set(err, "cannot update '%s': it is larger than 1 GiB", path);
    return (length == 0 && status == Z_OK) || error_set(err, "cannot read '%s' to update it", path);
}

static struct words command_of(const json_t *object, struct buffer *words)
{
    const json_t *arguments = json_object_get(object, "arguments");
    const char *command = json_string_value(json_object_get(object, "command"));

    if (!arguments && command)
        return words_from_shell(&command, command + strlen(command), words);
    buffer_truncate(words, 0);
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        const char *word = json_string_value(json_array_get(arguments, i));

        buffer_add(words, word ? word : "");
        buffer_add_char(words, '\0');
    }
    return (struct words){buffer_text(words), (uint32_t)json_array_size(arguments)};
}

/* A source that the build compiled keeps another entry only for an output that is still there. */
static bool still_applies(const struct updater *updater, const struct compile_command *entry)
{
    uint64_t source = database_file_key(entry->file);

    if (map_get(&updater->new_commands, compile_command_key(entry)) != MAP_ABSENT)
        return false;
    if (source == 0)
        return updater->database->is_from_elsewhere;
    return map_get(&updater->new_sources, source) == MAP_ABSENT ||
           (entry->output && database_file_key(entry->output) != 0);
}

static bool add_entry(struct updater *updater, const json_t *object, const char *text, size_t size)
{
    struct database *database = updater->database;
    const char *directory = json_string_value(json_object_get(object, "directory"));
    const char *file = json_string_value(json_object_get(object, "file"));
    struct words command = command_of(object, &updater->words);

    if (!directory || !file || command.count == 0)
        return false;
    /* Not all tools write "output", nor relative to the same folder. */
    driver_find_files(command, &updater->files);

    struct compile_command entry = database_entry(database, directory, file, &updater->files);
    if (still_applies(updater, &entry)) {
        entry.older_json = pool_copy(&database->pool, text, size);
        *ARRAY_PUSH(&database->entries) = entry;
    }
    return true;
}

static bool take_sign(const char **at, char sign)
{
    *at += strspn(*at, JSON_BLANKS);
    if (**at != sign)
        return false;
    *at += 1 + strspn(*at + 1, JSON_BLANKS);
    return true;
}

/* One entry is parsed at a time, as a tree of them all would take ten times the file's size. On
 * failure, `at` is where the fault or its entry starts. */
static bool add_entries(struct updater *updater, const char **at, const char *end)
{
    if (!take_sign(at, '['))
        return *at == end;
    if (take_sign(at, ']'))
        return *at == end;
    do {
        json_error_t parsed;
        json_t *object = json_loadb(*at, (size_t)(end - *at), JSON_DISABLE_EOF_CHECK, &parsed);
        bool is_entry = object && add_entry(updater, object, *at, (size_t)parsed.position);

        json_decref(object);
        if (!is_entry)
            return false;
        *at += parsed.position;
    } while (take_sign(at, ','));
    return take_sign(at, ']') && *at == end;
}

static bool refuse(const char *path, const char *text, const char *fault, struct error *err)
{
    size_t line = 1;

    for (; text < fault; text++)
        line += *text == '\n';
    return error_set(err,
                     "cannot update '%s': from line %zu on it is not a compilation database. "
                     "Remove it to start afresh",
                     path, line);
}

bool database_add_older(struct database *database, const char *path, struct error *err)
{
    struct updater updater = {.database = database};
    struct buffer text = {0};
    bool done = load(path, &text, err);
    const char *start = buffer_text(&text), *at = start;

    for (size_t i = 0; i < database->entries.count && text.size > 0; i++) {
        map_put(&updater.new_commands, compile_command_key(&database->entries.items[i]), 0);
        map_put(&updater.new_sources, database_file_key(database->entries.items[i].file), 0);
    }
    done = done && (add_entries(&updater, &at, start + text.size) || refuse(path, start, at, err));
    map_free(&updater.new_commands);
    map_free(&updater.new_sources);
    free(updater.files.sources.items);
    buffer_free(&updater.words);
    buffer_free(&text);
    return done;
}
