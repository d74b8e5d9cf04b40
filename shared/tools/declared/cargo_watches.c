#include "shared/tools/declared/cargo_watches.h"

#include "shared/base/path.h"
#include "shared/signal_safe/chars.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* cargo keeps what build/NAME-HASH/build-script-build printed in build/NAME-OTHERHASH/output. */
static const char *find_printed(const struct run *run, uint32_t script)
{
    const struct build *build = run->build;
    const struct program *cargo = &build->programs.items[run->facts->program];
    const struct program *program = &build->programs.items[script];
    const char *hash =
        memrchr(program->argv, '-', (size_t)(path_base(program->argv) - program->argv));

    FOR_EACH_ACCESS (access, build, cargo) {
        const char *path = build->files.items[access->file].path;
        size_t length = hash ? (size_t)(hash + 1 - program->argv) : 0;

        if (hash && access->kind == ACCESS_WRITE &&
            cargo->start_us + access->time_us > program->start_us &&
            strncmp(path, program->argv, length) == 0 &&
            strcmp(path + length + strcspn(path + length, "-/"), "/output") == 0)
            return path;
    }
    return NULL;
}

static bool has_file(struct pool *pool, const char *folder, const char *name)
{
    return access(pool_printf(pool, "%s/%s", folder, name), F_OK) == 0;
}

/* A package ends at another package, and at a folder of cargo's outputs. */
static void add_folder(struct rule_files *files, const char *top, bool is_package)
{
    struct pool *pool = &files->run->reading.pool;
    ARRAY(const char *) folders = {0};

    for (*ARRAY_PUSH(&folders) = top; folders.count > 0 && rule_files_are_wanted(files);) {
        const char *folder = folders.items[--folders.count];
        bool is_foreign =
            is_package && folder != top &&
            (has_file(pool, folder, "Cargo.toml") || has_file(pool, folder, "CACHEDIR.TAG"));
        DIR *entries = is_foreign ? NULL : opendir(folder);

        for (struct dirent *entry; entries && (entry = readdir(entries));) {
            if (*entry->d_name == '.')
                continue;
            if (entry->d_type == DT_DIR)
                *ARRAY_PUSH(&folders) = pool_printf(pool, "%s/%s", folder, entry->d_name);
            else
                rule_files_add(files, folder, entry->d_name);
        }
        if (entries)
            closedir(entries);
    }
    free(folders.items);
}

/* Returns whether the script said what to watch, be it only a variable. */
static bool add_named(struct rule_files *files, const char *package, const char *printed)
{
    struct buffer path = {0};
    bool has_named = false;

    for (const char *line = printed; *(line += strspn(line, "\n")); line = strchrnul(line, '\n')) {
        const char *key = chars_after(line, "cargo:");

        key = key ? chars_after(key + (*key == ':'), "rerun-if-") : NULL;
        has_named |= key != NULL;

        const char *name = key ? chars_after(key, "changed=") : NULL;
        if (!name)
            continue;
        path_resolve(&path, package,
                     pool_copy(&files->run->reading.pool, name, strcspn(name, "\r\n")));
        if (path_is_folder(path.data))
            add_folder(files, path.data, false);
        else
            rule_files_add(files, NULL, path.data);
    }
    buffer_free(&path);
    return has_named;
}

void cargo_watches_add(struct rule_files *files, uint32_t script)
{
    struct run *run = files->run;
    const char *package = run->build->programs.items[script].cwd;
    const char *output = rule_files_are_wanted(files) ? find_printed(run, script) : NULL;
    /* A reading of its own, so that a fault here does not cost the graph. */
    struct reading reading = {reading_load_file, .deadline_ns = run->reading.deadline_ns};
    const char *printed = output ? reading.load(&reading, output) : NULL;

    if (printed) {
        if (!add_named(files, package, printed))
            add_folder(files, package, true);
        rule_files_add(files, NULL, output);
        rule_files_give(files, script, 1);
    }
    pool_free(&reading.pool);
}
