#include "cli/input/load.h"

#include "cli/input/listing.h"
#include "cli/input/reader.h"
#include "cli/message.h"
#include "cli/progress.h"
#include "shared/assembly/assemble.h"
#include "shared/base/path.h"
#include "shared/model/load.h"
#include "shared/model/merge.h"
#include "shared/model/naming.h"
#include "shared/model/secrets.h"
#include "shared/session/folder.h"
#include "shared/session/recovery.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LATEST_TRACE "proctrace.json"
#define PREVIOUS_TRACE "proctrace.old.json"

/* The context is the build to warn of running builds, or NULL if they do not matter. */
static void report_recovery(void *context, enum recovery_outcome outcome, const char *journal,
                            const char *detail)
{
    if (outcome == RECOVERY_WRITTEN)
        message_print("recovered the trace of a killed build: %s", detail);
    else if (outcome == RECOVERY_FAILED)
        message_print("%s", detail);
    else if (context)
        build_warn(context, "left out '%s': its build is still running", journal);
}

static void recover_killed_builds(void)
{
    static bool done; /* a command may load several builds, and should report a failure once */

    if (!done)
        recovery_run_everywhere(&(struct recovery_listener){report_recovery, NULL});
    done = true;
}

/* It only reads, so it also gives a running build as far as it has come. Takes over `fd`. */
static bool read_journal(int fd, const char *path, const struct progress *progress,
                         struct build *build, struct error *err)
{
    struct journal_facts facts;
    bool assembled = assemble_build(fd, path, progress, build, &facts, err);

    close(fd);
    if (!assembled)
        return false;
    secrets_mask_build(build, environ);
    naming_name_programs(build);
    load_add_counters(build, facts.interval_us);
    return true;
}

static bool read_file(const char *path, struct build *build, struct error *err)
{
    bool is_stdin = strcmp(path, "-") == 0;
    int fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    struct progress_line line;
    uint32_t magic = 0;

    if (fd < 0)
        return error_from_errno(err, "cannot open '%s'", path);
    progress_line_start(&line);

    bool is_journal = pread(fd, &magic, sizeof magic, 0) > 0 &&
                      (magic == RECORD_MAGIC || path_has_suffix(path, JOURNAL_SUFFIX));
    bool read = (is_journal ? read_journal : trace_read)(fd, is_stdin ? "standard input" : path,
                                                         &line.progress, build, err);
    progress_line_clear(&line);
    return read;
}

static bool merge_listed(const char *folder, const struct listing *listing, struct build *build,
                         struct error *err)
{
    struct build *parts = mem_alloc(listing->traces.count, sizeof *parts);
    struct error cause = {"it has no *.json or *.json.gz file"};
    size_t count = 0;

    for (size_t i = listing->traces.count; i-- > 0;) {
        build_init(&parts[count]);
        if (read_file(listing->traces.items[i].path, &parts[count], &cause)) {
            count++;
        } else {
            build_warn(build, "skipped a file: %s", cause.message);
            build_free(&parts[count]);
        }
    }

    bool merged = count > 0 && merge_builds(parts, count, build, &cause);
    for (size_t i = 0; i < count; i++)
        build_free(&parts[i]);
    free(parts);
    return merged || error_set(err, "%s the folder '%s': %s",
                               count > 0 ? "cannot merge" : "no trace in", folder, cause.message);
}

static bool read_folder(const char *folder, struct build *build, struct error *err)
{
    struct listing listing = {0};
    bool read = recovery_run(folder, &(struct recovery_listener){report_recovery, build}, err) &&
                listing_add_folder(&listing, folder, err) &&
                merge_listed(folder, &listing, build, err);

    listing_free(&listing);
    return read;
}

/* Both defaults come from one place, so that a diff never pairs traces of unrelated builds. */
static const char *find_default(bool previous, struct pool *pool, struct error *err)
{
    struct listing listing = {0};
    char folder[PATH_MAX];
    struct error ignored;
    const char *path = NULL;

    if (access(LATEST_TRACE, F_OK) == 0) {
        if (!previous || access(PREVIOUS_TRACE, F_OK) == 0)
            return previous ? PREVIOUS_TRACE : LATEST_TRACE;
        error_format(err, "there is no " PREVIOUS_TRACE " beside " LATEST_TRACE
                          ": record the build again, or name two traces");
        return NULL;
    }
    for (enum folder_choice choice = 0; choice < FOLDER_CHOICES; choice++)
        if (folder_is_in_use(choice, folder))
            listing_add_folder(&listing, folder, &ignored);
    if (listing.traces.count > (size_t)previous)
        path = pool_intern(pool, listing.traces.items[previous].path);
    else
        error_format(err,
                     "there is no " LATEST_TRACE " here, and %s trace in '%s': record a build with "
                     "`proctrace-run COMMAND`, or name a trace",
                     listing.traces.count > 0 ? "only one" : "no",
                     folder_path(FOLDER_NAMED, folder) || folder_path(FOLDER_STATE, folder)
                         ? folder
                         : "PROCTRACE_DIR");
    listing_free(&listing);
    return path;
}

static bool load(const char *path, bool previous, struct build *build, const char **shown,
                 struct error *err)
{
    struct stat info;

    /* Recovery would remove the journal that was asked for. */
    if (!path || !path_has_suffix(path, JOURNAL_SUFFIX))
        recover_killed_builds();
    path = path ? pool_intern(&build->pool, path) : find_default(previous, &build->pool, err);
    if (!path)
        return false;
    if (shown)
        *shown = path;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode) ? read_folder(path, build, err)
                                                           : read_file(path, build, err);
}

bool load_build(const char *path, struct build *build, const char **shown, struct error *err)
{
    return load(path, false, build, shown, err);
}

bool load_previous_build(struct build *build, const char **shown, struct error *err)
{
    return load(NULL, true, build, shown, err);
}
