/* cargo keeps no graph in a file, but its commands show it. A compile waits for the crates that it
 * names with --extern, and for its package's build script. That waits for its own compile, and for
 * the scripts of those of its package's dependencies that have a `links` key. Whatever else cargo
 * runs, such as its questions to rustc and the tests, it runs alone. */
#include "shared/base/hash.h"
#include "shared/base/path.h"
#include "shared/signal_safe/chars.h"
#include "shared/tools/declared/cargo_watches.h"
#include "shared/tools/jobs.h"

#include <stdlib.h>
#include <string.h>

enum job_kind {
    JOB_OTHER,
    JOB_COMPILE,
    JOB_SCRIPT,
};

/* A child of cargo. Its rule has the same index. */
struct job {
    enum job_kind kind;
    uint32_t script;         /* of a compile: its package's, or NO_RULE */
    uint32_t earlier_script; /* of a script: the same package's run before it, or NO_RULE */
    bool has_links;          /* of a script: its package has that key */
    bool is_fixed; /* its package is from a registry, and cargo takes it never to change */
};

struct cargo {
    struct run *run;
    struct job *jobs;
    struct map compile_by_stem;   /* such as "libserde-1a2b3c" */
    struct map compile_by_folder; /* of build scripts */
    struct map script_by_package; /* the latest, by its package's folder */
    struct buffer path;
};

static uint32_t find_job(const struct map *map, const char *name, size_t size)
{
    uint32_t job = map_get(map, hash_bytes(name, size));

    return job == MAP_ABSENT ? NO_RULE : job;
}

/* 0 for a path that has no folder above it. */
static size_t size_of_folder(const char *path, size_t size)
{
    const char *slash = memrchr(path, '/', size);

    return slash ? (size_t)(slash - path) : 0;
}

/* The text after `key =` under the heading `table` of a TOML file; NULL if there is none. */
static const char *find_setting(const char *text, const char *table, const char *key)
{
    bool is_in_table = false;

    for (const char *line = text; line && *line; line = strchrnul(line, '\n')) {
        line += strspn(line, " \t\r\n");
        if (*line == '[')
            is_in_table = chars_after(line, table);

        const char *rest = is_in_table ? chars_after(line, key) : NULL;
        if (rest && (rest = chars_after(rest + strspn(rest, " \t"), "=")))
            return rest;
    }
    return NULL;
}

/* NULL if there is no such file, or if it is not as cargo saw it. */
static const char *load_if_there(struct run *run, const char *folder, size_t size, const char *name)
{
    const char *path = pool_printf(&run->reading.pool, "%.*s/%s", (int)size, folder, name);

    if (!reading_has_file(&run->reading, path))
        return NULL;
    run->reading.changed_ns = 0;

    const char *text = run->reading.load(&run->reading, path);
    /* cargo unpacks a downloaded package after its first questions to rustc. */
    return run->reading.changed_ns <= run_start_ns(run, run->children[run->child_count - 1]) ? text
                                                                                             : NULL;
}

static void read_configured_jobs(struct run *run)
{
    const char *folder = run->build->programs.items[run->facts->program].cwd;
    enum jobs_source source = run->facts->jobs.source;

    if (!folder || (source != JOBS_BY_DEFAULT && source != JOBS_FROM_FILE))
        return;
    for (size_t size = strlen(folder); size > 0; size = size_of_folder(folder, size)) {
        const char *text = load_if_there(run, folder, size, ".cargo/config.toml");
        const char *value = find_setting(text, "[build]", "jobs");
        long long number = value ? strtoll(value, NULL, 10) : 0;

        if (number != 0) {
            run->facts->jobs = (struct job_limit){
                .count = jobs_from_signed(number, run->facts->cores), .source = JOBS_FROM_FILE};
            return;
        }
    }
}

/* The folder of the package that a compile belongs to. cargo runs rustc there, unless it can name
 * the source from the top of the workspace. */
static const char *find_package(struct cargo *cargo, const struct program *compile,
                                const char *source)
{
    struct buffer *path = &cargo->path;

    if (*source == '/')
        return compile->cwd;
    buffer_truncate(path, 0);
    buffer_printf(path, "%s/%s", compile->cwd, source);
    for (size_t size = path->size; (size = size_of_folder(path->data, size)) > 0;) {
        bool has_script = find_job(&cargo->script_by_package, path->data, size) != NO_RULE;

        buffer_truncate(path, size);
        buffer_add(path, "/Cargo.toml");
        if (has_script || size <= strlen(compile->cwd) ||
            reading_has_file(&cargo->run->reading, path->data)) {
            buffer_truncate(path, size);
            break;
        }
    }
    return path->data;
}

/* A package's script runs once for each way in which the package is built. The trace does not say
 * which run is for which, so it is the last that had ended. */
static uint32_t find_script(struct cargo *cargo, const struct program *compile, const char *source)
{
    if (cargo->script_by_package.count == 0 || !compile->cwd || !source)
        return NO_RULE;

    const char *package = find_package(cargo, compile, source);
    uint32_t script = find_job(&cargo->script_by_package, package, strlen(package));
    while (script != NO_RULE &&
           run_end_us(cargo->run, cargo->run->children[script]) > compile->start_us)
        script = cargo->jobs[script].earlier_script;
    return script;
}

/* `crate` is as in `--extern name=folder/libname-1a2b3c.rmeta`. */
static void add_extern(struct cargo *cargo, uint32_t job, const char *crate)
{
    const char *name = path_base(crate);
    uint32_t needed = find_job(&cargo->compile_by_stem, name, strcspn(name, "."));
    uint32_t own = cargo->jobs[job].script;
    uint32_t theirs = needed == NO_RULE ? NO_RULE : cargo->jobs[needed].script;

    rules_add_need(&cargo->run->rules, job, needed);
    if (own != NO_RULE && theirs < own && cargo->jobs[theirs].has_links)
        rules_add_need(&cargo->run->rules, own, theirs);
}

/* What a compile's command says, whatever wrapper stands before rustc. */
struct compile {
    const char *crate, *source, *folder, *suffix;
    bool caps_lints; /* as cargo asks for all but local packages */
};

static struct compile read_compile(const struct program *program)
{
    struct words words = {program->argv, program->argc};
    struct compile compile = {.suffix = ""};

    for (const char *word; (word = words_take(&words));) {
        if (strcmp(word, "--crate-name") == 0)
            compile.crate = words_take(&words);
        else if (strcmp(word, "--out-dir") == 0 || strcmp(word, "-o") == 0)
            compile.folder = words_take(&words);
        else if (strcmp(word, "--cap-lints") == 0)
            compile.caps_lints = true;
        else if (chars_after(word, "extra-filename="))
            compile.suffix = strchr(word, '=') + 1;
        else if (!compile.source && *word != '-' && path_has_suffix(word, ".rs"))
            compile.source = word;
    }
    return compile;
}

static void add_compile(struct cargo *cargo, uint32_t job, const struct compile *compile)
{
    const struct program *program = run_child(cargo->run, job);
    struct words words = {program->argv, program->argc};
    bool is_of_script = chars_after(compile->crate, "build_script_");

    cargo->jobs[job] = (struct job){
        JOB_COMPILE,
        .script = is_of_script ? NO_RULE : find_script(cargo, program, compile->source),
        .is_fixed = compile->caps_lints};
    rules_add_need(&cargo->run->rules, job, cargo->jobs[job].script);
    for (const char *word; (word = words_take(&words));)
        if (strcmp(word, "--extern") == 0 && words.count > 0)
            add_extern(cargo, job, words_take(&words));
    if (is_of_script)
        map_put(&cargo->compile_by_folder, hash_text(compile->folder), job);
    buffer_truncate(&cargo->path, 0);
    buffer_printf(&cargo->path, "lib%s%s", compile->crate, compile->suffix);
    map_put(&cargo->compile_by_stem, hash_bytes(cargo->path.data, cargo->path.size), job);
}

static void add_script(struct cargo *cargo, uint32_t job)
{
    const struct program *program = run_child(cargo->run, job);
    size_t size = strlen(program->cwd);
    const char *manifest = load_if_there(cargo->run, program->cwd, size, "Cargo.toml");
    uint32_t compile = find_job(&cargo->compile_by_folder, program->argv,
                                size_of_folder(program->argv, strlen(program->argv)));

    cargo->jobs[job] = (struct job){
        .kind = JOB_SCRIPT,
        .earlier_script = find_job(&cargo->script_by_package, program->cwd, size),
        .has_links = find_setting(manifest, "[package]", "links"),
        .is_fixed = compile != NO_RULE && cargo->jobs[compile].is_fixed,
    };
    if (!manifest)
        reading_fail(&cargo->run->reading, GRAPH_CHANGED);
    map_put(&cargo->script_by_package, hash_bytes(program->cwd, size), job);
    rules_add_need(&cargo->run->rules, job, compile);
}

static void add_job(struct cargo *cargo, uint32_t job)
{
    const struct program *program = run_child(cargo->run, job);
    struct compile compile = read_compile(program);

    rules_add(&cargo->run->rules, cargo->run->children[job]);
    if (compile.crate && compile.folder)
        add_compile(cargo, job, &compile);
    else if (program->cwd && chars_after(path_base(program->argv), "build-script-"))
        add_script(cargo, job);
}

/* Returns whether each of the other jobs did run alone. One that did not is something we do not
 * know. */
static bool order_others(struct cargo *cargo)
{
    struct run *run = cargo->run;
    uint32_t last_other = NO_RULE, first_since = 0;
    int64_t busy_until_us = 0;
    bool all_alone = true;

    for (uint32_t i = 0; i < run->child_count; i++) {
        int64_t end_us = run_end_us(run, run->children[i]);
        bool is_alone = busy_until_us <= run_child(run, i)->start_us &&
                        (i + 1 == run->child_count || end_us <= run_child(run, i + 1)->start_us);

        busy_until_us = MAX_OF(busy_until_us, end_us);
        rules_add_need(&run->rules, i, last_other);
        if (cargo->jobs[i].kind != JOB_OTHER)
            continue;
        all_alone &= is_alone;
        if (!is_alone)
            continue;
        for (; first_since < i; first_since++)
            rules_add_need(&run->rules, i, first_since);
        last_other = i;
    }
    return all_alone;
}

static void list_watched_files(const struct cargo *cargo)
{
    struct rule_files files = {.run = cargo->run};

    for (uint32_t i = 0; i < cargo->run->child_count; i++)
        if (cargo->jobs[i].kind == JOB_SCRIPT && !cargo->jobs[i].is_fixed)
            cargo_watches_add(&files, cargo->run->children[i]);
    rule_files_free(&files);
}

enum graph_state cargo_read(struct run *run)
{
    struct cargo cargo = {run, .jobs = mem_alloc(run->child_count, sizeof *cargo.jobs)};

    read_configured_jobs(run);
    for (uint32_t i = 0; i < run->child_count; i++)
        add_job(&cargo, i);

    /* Only files show that a link waits for all of every crate under it, and not just for metadata.
     */
    bool is_whole = order_others(&cargo) && run->build->has_files;
    list_watched_files(&cargo);
    free(cargo.jobs);
    map_free(&cargo.compile_by_stem);
    map_free(&cargo.compile_by_folder);
    map_free(&cargo.script_by_package);
    buffer_free(&cargo.path);
    return is_whole ? GRAPH_DECLARED : GRAPH_PARTIAL;
}
