#include "cli/input/load.h"

#include "cli/input/default_trace.h"
#include "cli/input/listing.h"
#include "cli/input/runs.h"
#include "cli/support/message.h"
#include "cli/support/progress_line.h"
#include "shared/assembly/assemble.h"
#include "shared/base/path.h"
#include "shared/merge/merge.h"
#include "shared/session/completion.h"
#include "shared/session/folder.h"
#include "shared/session/recovery.h"
#include "shared/signal_safe/chars.h"
#include "shared/trace/reader.h"

#include <fcntl.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The journals of the builds that are running. */
struct live_journals {
    ARRAY(const char *) journals;
    const char *local;   /* the last of them whose trace is not going to another project; or NULL */
    struct build *build; /* to warn of other users' journals, or NULL if those do not matter */
    struct pool pool;
};

static void note_omission(struct build *build, const char *format, const char *detail)
{
    build_warn(build, format, detail);
    build->omission = build->warnings.items[build->warnings.count - 1];
}

static void note_running(struct live_journals *running, const char *journal, const char *output)
{
    char here[PATH_MAX];

    *ARRAY_PUSH(&running->journals) = journal = pool_intern(&running->pool, journal);
    if (!output || !path_make_absolute("", here) || chars_after(output, here))
        running->local = journal;
}

static void report_recovery(void *context, enum recovery_outcome outcome, const char *journal,
                            const char *detail)
{
    struct live_journals *running = context;

    if (outcome == RECOVERY_WRITTEN)
        message_print("recovered the trace of a killed build: %s", detail);
    else if (outcome == RECOVERY_FAILED)
        message_print("%s", detail);
    else if (outcome == RECOVERY_LIVE)
        note_running(running, journal, detail);
    if (running->build && (outcome == RECOVERY_FOREIGN || outcome == RECOVERY_FAILED))
        note_omission(running->build,
                      outcome == RECOVERY_FOREIGN ? "left out '%s': it is another user's"
                                                  : "left out '%s': it cannot be recovered",
                      journal);
}

static void live_journals_free(struct live_journals *running)
{
    free(running->journals.items);
    pool_free(&running->pool);
}

/* A command may load several builds, and should report a failure once. */
static const struct live_journals *recover_killed_builds(void)
{
    static struct live_journals running;
    static bool done;

    if (!done)
        recovery_run_everywhere(&(struct recovery_listener){report_recovery, &running});
    done = true;
    return &running;
}

/* It only reads, so it also gives a running build as far as it has come. Takes over `fd`. */
static bool read_journal(int fd, const char *path, const struct progress *progress,
                         struct build *build, struct error *err)
{
    struct journal_facts facts;
    bool assembled = assemble_build(fd, path, progress, build, &facts, err);

    if (assembled) {
        /* Otherwise its abrupt end would look like a kill. */
        build->is_cut_short = recovery_build_is_live(fd);
        if (build->is_cut_short)
            build_warn(build, "the build is still running, and is read as far as it has come");
        completion_apply(&(struct completion){path, fd, environ, false}, &facts, build);
    }
    close(fd);
    return assembled;
}

static bool is_journal(int fd, const char *path)
{
    uint32_t magic = 0;

    return pread(fd, &magic, sizeof magic, 0) > 0 &&
           (magic == RECORD_MAGIC || path_has_suffix(path, JOURNAL_SUFFIX));
}

bool load_finds_journal(const char *path)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    bool found = fd >= 0 && is_journal(fd, path);

    if (fd >= 0)
        close(fd);
    return found;
}

static bool read_file(const char *path, struct build *build, struct error *err)
{
    bool is_stdin = strcmp(path, "-") == 0;
    int fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    struct progress_line line;

    if (fd < 0)
        return error_from_errno(err, "cannot open '%s'", path);
    /* Left to itself, glibc moves ever larger blocks onto its heap, where the reader's scratch
     * arrays would stay resident after they are freed. */
    mallopt(M_MMAP_THRESHOLD, (int)MIB);
    progress_line_start(&line);

    const char *name = is_stdin ? "standard input" : path;
    bool read = is_journal(fd, path) ? read_journal(fd, name, &line.progress, build, err)
                                     : trace_read(fd, name, &line.progress, build, err);
    progress_line_clear(&line);
    return read;
}

struct inputs {
    ARRAY(struct build) list;
};

static bool add_file(struct inputs *inputs, const char *path, struct error *err)
{
    struct build input;

    build_init(&input);
    input.unknown.is_wanted = true;
    if (!read_file(path, &input, err)) {
        build_free(&input);
        return false;
    }
    *ARRAY_PUSH(&inputs->list) = input;
    return true;
}

/* `merged` is warned of what was left out. With no trace at all, `lack` says why. */
static bool add_folder(struct inputs *inputs, const char *folder, bool is_alone,
                       struct build *merged, struct error *lack, struct error *err)
{
    struct listing listing = {0};
    struct error cause = {"it has no *.json or *.json.gz file"};
    struct live_journals running = {.build = merged};
    size_t before = inputs->list.count;
    bool listed =
        recovery_run(folder, &(struct recovery_listener){report_recovery, &running}, err) &&
        listing_add_folder(&listing, folder, err);

    for (size_t i = listing.traces.count; i-- > 0;)
        if (!add_file(inputs, listing.traces.items[i].path, &cause))
            note_omission(merged, "skipped a file: %s", cause.message);

    /* With nothing else to show, a running build is read as far as it has come. */
    bool wants_running = is_alone && inputs->list.count == before;
    for (size_t i = 0; i < running.journals.count; i++)
        if (!wants_running || !add_file(inputs, running.journals.items[i], &cause))
            note_omission(merged, "left out '%s': its build is still running",
                          running.journals.items[i]);
    live_journals_free(&running);
    if (inputs->list.count == before) {
        error_format(lack, "no trace in the folder '%s': %s", folder, cause.message);
        if (!is_alone)
            build_warn(merged, "%s", lack->message);
    }
    listing_free(&listing);
    return listed;
}

static bool is_folder(const char *path)
{
    return strcmp(path, "-") != 0 && path_is_folder(path);
}

bool load_merged(const char *const *paths, size_t count, struct build *build, struct error *err)
{
    struct inputs inputs = {0};
    struct error cause = {"there is nothing to merge"};
    bool done = true;

    /* Files come first, as recovering a folder removes its journals. */
    for (size_t i = 0; done && i < count; i++)
        done = is_folder(paths[i]) || add_file(&inputs, paths[i], err);
    for (size_t i = 0; done && i < count; i++)
        done =
            !is_folder(paths[i]) || add_folder(&inputs, paths[i], count == 1, build, &cause, err);
    if (done && inputs.list.count == 0)
        done = error_set(err, "%s", cause.message);
    if (done && !merge_builds(inputs.list.items, inputs.list.count, build, &cause))
        done = count == 1
                   ? error_set(err, "cannot merge the folder '%s': %s", *paths, cause.message)
                   : error_set(err, "cannot merge: %s", cause.message);
    for (size_t i = 0; i < inputs.list.count; i++)
        build_free(&inputs.list.items[i]);
    free(inputs.list.items);
    return done;
}

static bool load(const char *path, bool previous, struct build *build, const char **shown,
                 struct error *err)
{
    struct pool found = {0}; /* not the build's, which a journal replaces */

    /* Recovery would remove the journal that was asked for. */
    const struct live_journals *running =
        path && path_has_suffix(path, JOURNAL_SUFFIX) ? NULL : recover_killed_builds();
    bool has_newer = running && !path && !previous && running->journals.count > 0;
    const char *newer = has_newer ? running->local : NULL;

    if (!path && !(path = default_trace_find(previous, &found, err)) && has_newer) {
        *err = (struct error){0};
        path = newer ? newer : running->journals.items[running->journals.count - 1];
    }

    bool loaded =
        path && (is_folder(path) ? load_merged(&path, 1, build, err) : read_file(path, build, err));
    if (loaded && newer && path != newer)
        build_warn(build,
                   "a build is still running, and this trace is of an earlier one: `proctrace top` "
                   "shows it, and `proctrace report %s` reads it",
                   newer);
    if (path && shown)
        *shown = pool_intern(&build->pool, path);
    pool_free(&found);
    return loaded;
}

bool load_build(const char *path, struct build *build, const char **shown, struct error *err)
{
    return load(path, false, build, shown, err);
}

bool load_all_runs(const char *path, struct build *build, const char **shown, struct error *err)
{
    struct runs runs = {0};
    bool loaded;

    if (path && runs_add_nested(&runs, path)) {
        *shown = path;
        loaded = load_merged(runs.paths.items, runs.paths.count, build, err);
    } else {
        loaded = load_build(path, build, shown, err);
    }
    runs_free(&runs);
    return loaded;
}

bool load_previous_build(struct build *build, const char **shown, struct error *err)
{
    return load(NULL, true, build, shown, err);
}
