#include "cli/formats/compile_commands/database.h"

#include "shared/base/hash.h"
#include "shared/base/json_writer.h"
#include "shared/base/path.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static uint64_t inode_key(const struct stat *info)
{
    return hash_mix(hash_mix(1, info->st_dev), info->st_ino) | 1;
}

uint64_t database_file_key(const char *path)
{
    struct stat info;

    return stat(path, &info) == 0 && S_ISREG(info.st_mode) ? inode_key(&info) : 0;
}

/* It goes by the folder, since a compile may have left no output. */
static uint64_t place_key(const char *path)
{
    const char *name = path_base(path);
    char *folder = mem_printf("%.*s", (int)(name - path), path);
    struct stat info;
    uint64_t key = stat(folder, &info) == 0 ? inode_key(&info) : hash_text(folder);

    free(folder);
    return hash_mix(key, hash_text(name));
}

uint64_t compile_command_key(const struct compile_command *entry)
{
    char *unnamed = mem_printf("%s/", entry->directory);
    uint64_t output = place_key(entry->output ? entry->output : unnamed);

    free(unnamed);
    return hash_mix(hash_mix(0, place_key(entry->file)), output);
}

static const char *absolute(struct database *database, const char *directory, const char *path)
{
    const char *joined = pool_printf(&database->pool, "%s/%s", *path == '/' ? "" : directory, path);
    struct buffer plain = {0};

    /* After a link to a folder, ".." leads elsewhere than its text says. */
    path_resolve(&plain, NULL, joined);
    if (!strstr(joined, "/../") || place_key(plain.data) == place_key(joined) ||
        access(joined, F_OK) != 0)
        joined = pool_copy(&database->pool, plain.data, plain.size);
    buffer_free(&plain);
    return joined;
}

struct compile_command database_entry(struct database *database, const char *directory,
                                      const char *source, const struct driver_files *files)
{
    const char *name = path_base(source), *dot = strrchr(name, '.'), *output = files->output;

    if (!output && files->suffix && dot)
        output = pool_printf(&database->pool, "%.*s%s", (int)(dot - name), name, files->suffix);
    return (struct compile_command){
        .directory = pool_intern(&database->pool, directory),
        .file = absolute(database, directory, source),
        .output = output ? absolute(database, directory, output) : NULL,
    };
}

static int compare_entries(const void *left, const void *right)
{
    const struct compile_command *a = left, *b = right;
    int order = strcmp(a->file, b->file);

    if (order == 0 && !a->older_json && !b->older_json)
        order = strcmp(a->output ? a->output : a->directory, b->output ? b->output : b->directory);
    return order ? order : COMPARE(a->order, b->order);
}

static void write_entry(struct json_writer *json, const struct compile_command *entry)
{
    struct words arguments = entry->arguments;

    json_begin_object(json, NULL);
    json_write_text(json, "directory", entry->directory);
    json_write_text(json, "file", entry->file);
    json_write_text(json, "output", entry->output);
    json_begin_array(json, "arguments");
    for (const char *word; (word = words_take(&arguments));)
        json_write_text(json, NULL, word);
    json_end(json);
    json_end(json);
}

void database_write(struct database *database, struct file_writer *out)
{
    /* Only a terminal gets escapes: Clang reads those of a surrogate pair as two characters. */
    struct json_writer json = {.out = out, .style = {2, true, isatty(file_writer_descriptor(out))}};
    struct compile_command *entries = database->entries.items;

    for (size_t i = 0; i < database->entries.count; i++)
        entries[i].order = i;
    mem_sort(entries, database->entries.count, sizeof *entries, compare_entries);
    json_begin_array(&json, NULL);
    for (size_t i = 0; i < database->entries.count; i++) {
        if (entries[i].older_json)
            json_write_raw(&json, NULL, entries[i].older_json);
        else
            write_entry(&json, &entries[i]);
    }
    json_end(&json);
}

void database_free(struct database *database)
{
    free(database->entries.items);
    pool_free(&database->pool);
}
