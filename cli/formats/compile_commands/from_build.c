/* The entries for the compiles of a recorded build. */
#include "cli/formats/compile_commands/database.h"
#include "shared/base/path.h"
#include "shared/base/text.h"
#include "shared/secrets/secrets.h"
#include "shared/signal_safe/chars.h"
#include "shared/signal_safe/secret_values.h"
#include "shared/tools/response_files.h"
#include "shared/tools/subject.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What a program and its descendants did. */
struct work_below {
    uint32_t source; /* the first that they read, or NO_FILE */
    bool runs_pass;
};

struct collector {
    struct database *database;
    const struct build *build;
    struct response_files *response_files;
    struct driver_files files;
    struct map entry_by_key;
    struct buffer text;
};

static void note_inexact(struct inexact *inexact, const char *example)
{
    if (inexact->count++ == 0)
        inexact->example = example;
}

/* A journal has the bytes, and a trace has U+FFFD in their place. */
static bool is_utf8(const char *text)
{
    uint32_t code_point;
    size_t length;

    while (*text && (length = text_decode(text, &code_point)) > 0 && code_point != 0xfffd)
        text += length;
    return !*text;
}

static void check_exactness(struct database *database, const struct compile_command *entry)
{
    struct words words = entry->arguments;
    bool is_masked = strstr(entry->directory, SECRET_MASK), is_text = is_utf8(entry->directory);

    for (const char *word; (word = words_take(&words));) {
        is_masked |= strstr(word, SECRET_MASK) != NULL;
        is_text &= is_utf8(word);
    }
    if (is_masked)
        note_inexact(&database->masked, entry->file);
    if (!is_text)
        note_inexact(&database->not_utf8, entry->file);
}

/* A compiler that only the build's PATH leads to is given by its path. */
static const char *compiler_of(const struct program *driver, const char *word)
{
    const char *exe = driver->exe ? driver->exe : "";
    bool is_private = *exe == '/' && !chars_after(exe, "/usr/") && !chars_after(exe, "/bin/");

    return is_private && strcmp(path_base(exe), word) == 0 ? exe : word;
}

/* Tools take an entry for one compile, so the command's other sources are left out. */
static struct words arguments_for(struct collector *collector, const struct program *driver,
                                  struct words command, const char *source)
{
    const struct driver_files *files = &collector->files;
    struct buffer *text = &collector->text;
    const char *word = compiler_of(driver, words_take(&command));
    uint32_t count = 0;

    buffer_truncate(text, 0);
    for (size_t next = 0; word; word = words_take(&command)) {
        bool is_source = next < files->sources.count && files->sources.items[next] == word;

        next += is_source;
        if (is_source && word != source)
            continue;
        buffer_append(text, word, strlen(word) + 1);
        count++;
    }
    return (struct words){pool_copy(&collector->database->pool, text->data, text->size), count};
}

/* Returns whether it was kept. It replaces an earlier compile to the same output. */
static bool add_entry(struct collector *collector, const struct program *driver,
                      struct words command, const char *source)
{
    struct database *database = collector->database;
    struct compile_command entry = database_entry(database, driver->cwd, source, &collector->files);
    bool is_stream = chars_after(entry.file, "/proc/") ||
                     (chars_after(entry.file, "/dev/") && !chars_after(entry.file, "/dev/shm/"));
    bool is_there = !is_stream && (database->is_from_elsewhere || database_file_key(entry.file));

    entry.arguments = arguments_for(collector, driver, command, source);
    /* A source whose path is not exact cannot be found, and the user must hear of it. */
    if (is_there || strstr(entry.file, SECRET_MASK) || !is_utf8(entry.file))
        check_exactness(database, &entry);
    if (!is_there)
        return false;

    uint64_t key = compile_command_key(&entry);
    uint32_t index = map_get(&collector->entry_by_key, key);
    if (index < database->entries.count) {
        database->entries.items[index] = entry;
    } else {
        map_put(&collector->entry_by_key, key, (uint32_t)database->entries.count);
        *ARRAY_PUSH(&database->entries) = entry;
    }
    return true;
}

/* What a response file holds has not been masked yet. The result is in the scratch build. */
static struct words masked(struct words command, struct build *scratch)
{
    struct program *program = ARRAY_PUSH(&scratch->programs);

    *program = program_blank();
    program->argv = command.next;
    program->argc = command.count;
    secrets_mask_build(scratch, environ);
    return (struct words){program->argv, program->argc};
}

/* False if it names no source. It may then be a script that has a compiler's name. */
static bool add_command(struct collector *collector, uint32_t program, struct words command,
                        uint32_t source_read)
{
    const struct program *driver = &collector->build->programs.items[program];
    struct expansion expansion = response_files_expand(collector->response_files, program, command);
    struct driver_files *files = &collector->files;
    struct build scratch;
    bool is_added = false;

    if (!driver_compiles(expansion.command))
        return true;
    build_init(&scratch);
    command = expansion.has_contents ? masked(expansion.command, &scratch) : expansion.command;
    driver_find_files(command, files);
    for (size_t i = 0; i < files->sources.count; i++)
        is_added |= add_entry(collector, driver, command, files->sources.items[i]);
    if (files->sources.count == 0 && expansion.unread && source_read != NO_FILE)
        is_added =
            add_entry(collector, driver, command, collector->build->files.items[source_read].path);
    if (is_added && expansion.unread)
        note_inexact(&collector->database->unexpanded,
                     pool_intern(&collector->database->pool, expansion.unread));
    build_free(&scratch);
    return is_added || files->sources.count > 0;
}

/* By program. */
static struct work_below *find_work_below(const struct build *build)
{
    const struct program *programs = build->programs.items;
    struct work_below *below = mem_alloc(build->programs.count, sizeof *below);

    for (size_t i = 0; i < build->programs.count; i++)
        below[i].source = subject_source_read(build, &programs[i]);
    for (size_t i = build->programs.count; i-- > 0;) {
        if (programs[i].parent >= i)
            continue;
        below[programs[i].parent].runs_pass |= driver_is_pass(&programs[i]);
        if (below[i].source != NO_FILE)
            below[programs[i].parent].source = below[i].source;
    }
    return below;
}

void database_add_build(struct database *database, const struct build *build)
{
    const struct program *programs = build->programs.items;
    struct collector collector = {database, build, .response_files = response_files_open(build)};
    struct work_below *below = find_work_below(build);
    /* By program: it is, or is under, a compile or a configure script. */
    bool *is_covered = mem_alloc(build->programs.count, sizeof *is_covered);

    database->is_from_elsewhere =
        build->programs.count > 0 && programs[0].cwd && !path_is_folder(programs[0].cwd);
    for (uint32_t i = 0; i < build->programs.count; i++) {
        struct words command;

        is_covered[i] = (programs[i].parent < i && is_covered[programs[i].parent]) ||
                        program_has_trait(&programs[i], TOOL_CONFIGURES);
        if (!is_covered[i] && programs[i].cwd &&
            driver_command_of(&programs[i], below[i].runs_pass, &command))
            is_covered[i] = add_command(&collector, i, command, below[i].source);
    }
    response_files_close(collector.response_files);
    free(collector.files.sources.items);
    map_free(&collector.entry_by_key);
    buffer_free(&collector.text);
    free(is_covered);
    free(below);
}
