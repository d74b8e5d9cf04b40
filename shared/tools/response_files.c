#include "shared/tools/response_files.h"

#include "shared/base/hash.h"
#include "shared/base/path.h"
#include "shared/base/timespec.h"
#include "shared/tools/declared/ninja_manifest.h"
#include "shared/tools/tool_table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct response_files {
    const struct build *build;
    struct buffer words, path;
    struct pool pool;
    /* What the manifests of the ninjas that were looked at put in response files. */
    struct map read_manifests; /* by program */
    struct map text_by_path;   /* by ninja and path: an index in `texts` */
    ARRAY(const char *) texts;
    /* Of the command at hand. */
    uint32_t program;
    int64_t bytes;
    struct expansion expansion;
};

/* Appends the words of a response file, each with its NUL, as GCC splits them: at white space, but
 * for quotes of either kind and a backslash. Returns their number. */
static uint32_t split_words(const char *text, struct buffer *out)
{
    uint32_t count = 0;

    for (;; count++) {
        char quote = '\0';

        while (isspace((unsigned char)*text))
            text++;
        if (!*text)
            return count;
        for (; *text && (quote || !isspace((unsigned char)*text)); text++) {
            if (*text == '\\' && text[1])
                buffer_add_char(out, *++text);
            else if (quote ? *text == quote : *text == '\'' || *text == '"')
                quote = (char)(quote ? '\0' : *text);
            else
                buffer_add_char(out, *text);
        }
        buffer_add_char(out, '\0');
    }
}

static int64_t start_ns(const struct build *build, uint32_t program)
{
    return build->start_time_ns + build->programs.items[program].start_us * NS_PER_US;
}

static uint64_t key_of(uint32_t ninja, const struct buffer *path)
{
    return hash_mix(hash_bytes(buffer_text(path), path->size), ninja);
}

/* It must be older than `step`, which the ninja started. */
static void read_manifest(struct response_files *files, uint32_t ninja, uint32_t step)
{
    struct tool_call call = tool_of_program(&files->build->programs.items[ninja]);
    const char *name = tool_option_value(&call, "-f");
    struct reading reading = {reading_load_file, INT64_MAX,
                              .folder = files->build->programs.items[step].cwd};
    struct ninja_manifest manifest = {.reading = &reading};
    struct buffer text = {0}, path = {0};
    bool is_as_run = reading.folder &&
                     ninja_manifest_parse(&manifest, name ? name : "build.ninja") &&
                     reading.changed_ns <= start_ns(files->build, step);

    for (uint32_t i = 0; is_as_run && i < manifest.edges.count; i++) {
        ninja_manifest_evaluate(&manifest, i, "rspfile", &text);
        if (text.size == 0)
            continue;
        path_resolve(&path, reading.folder, text.data);
        ninja_manifest_evaluate(&manifest, i, "rspfile_content", &text);
        if (reading_failed(&reading))
            break;
        map_put(&files->text_by_path, key_of(ninja, &path), (uint32_t)files->texts.count);
        *ARRAY_PUSH(&files->texts) = pool_copy(&files->pool, buffer_text(&text), text.size);
    }
    buffer_free(&text);
    buffer_free(&path);
    ninja_manifest_free(&manifest);
    pool_free(&reading.pool);
}

/* What the nearest ninja above the program wrote to the file at `path`; NULL if nothing. */
static const char *text_from_manifest(struct response_files *files)
{
    const struct program *programs = files->build->programs.items;

    for (uint32_t step = files->program; programs[step].parent < step;
         step = programs[step].parent) {
        uint32_t ninja = programs[step].parent;

        if (!program_has_trait(&programs[ninja], TOOL_READS_NINJA_FILES))
            continue;
        if (map_get(&files->read_manifests, ninja) == MAP_ABSENT)
            read_manifest(files, ninja, step);
        map_put(&files->read_manifests, ninja, 0);

        uint32_t index = map_get(&files->text_by_path, key_of(ninja, &files->path));
        return index < files->texts.count ? files->texts.items[index] : NULL;
    }
    return NULL;
}

/* The text is valid as long as the reading. */
static const char *text_of(struct response_files *files, const char *name, struct reading *reading)
{
    struct stat info;

    buffer_truncate(&files->path, 0);
    buffer_printf(&files->path, "%s/%s", *name == '/' ? "" : reading->folder, name);
    if (stat(files->path.data, &info) == 0 &&
        timespec_ns(info.st_mtim) <= start_ns(files->build, files->program))
        return info.st_size <= RESPONSE_FILES_MAX_BYTES ? reading_load_file(reading, name) : NULL;
    path_resolve(&files->path, reading->folder, name);
    return text_from_manifest(files);
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than RESPONSE_FILES_MAX_DEPTH */
static void add_words(struct response_files *files, struct words words, unsigned depth)
{
    for (const char *word; (word = words_take(&words));) {
        struct reading reading = {reading_load_file, INT64_MAX,
                                  .folder = files->build->programs.items[files->program].cwd};
        bool may_read = *word == '@' && depth < RESPONSE_FILES_MAX_DEPTH &&
                        files->bytes <= RESPONSE_FILES_MAX_BYTES;
        const char *text = may_read ? text_of(files, word + 1, &reading) : NULL;

        if (text) {
            struct buffer inner = {0};
            uint32_t count = split_words(text, &inner);

            files->bytes += reading.bytes ? reading.bytes : (int64_t)inner.size;
            files->expansion.has_contents = true;
            add_words(files, (struct words){buffer_text(&inner), count}, depth + 1);
            buffer_free(&inner);
        } else {
            buffer_append(&files->words, word, strlen(word) + 1);
            files->expansion.command.count++;
            if (*word == '@' && !files->expansion.unread)
                files->expansion.unread = pool_intern(&files->pool, word);
        }
        pool_free(&reading.pool);
    }
}

struct expansion response_files_expand(struct response_files *files, uint32_t program,
                                       struct words command)
{
    files->program = program;
    files->bytes = 0;
    files->expansion = (struct expansion){0};
    buffer_truncate(&files->words, 0);
    add_words(files, command, 0);
    files->expansion.command.next = buffer_text(&files->words);
    return files->expansion;
}

struct response_files *response_files_open(const struct build *build)
{
    struct response_files *files = mem_alloc(1, sizeof *files);

    files->build = build;
    return files;
}

void response_files_close(struct response_files *files)
{
    buffer_free(&files->words);
    buffer_free(&files->path);
    pool_free(&files->pool);
    map_free(&files->read_manifests);
    map_free(&files->text_by_path);
    free(files->texts.items);
    free(files);
}
