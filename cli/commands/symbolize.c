/* proctrace symbolize: writes the names of functions into a trace that has call stacks. */
#include "cli/symbols/symbolize.h"
#include "cli/command.h"
#include "cli/input/listing.h"
#include "cli/input/load.h"
#include "cli/output/trace_file.h"
#include "cli/support/message.h"
#include "cli/symbols/library/debuginfod.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    OPTION_BINARY_PATH,
    OPTION_DEBUGINFOD,
};

static const struct option_spec options[] = {
    [OPTION_BINARY_PATH] = OPTION_SPEC_BINARY_PATH,
    [OPTION_DEBUGINFOD] = {"debuginfod", 0, NULL,
                           .help = "Download missing debug information from the servers in "
                                   "DEBUGINFOD_URLS"},
    {0},
};

struct symbolizer {
    struct symbolize_options options;
    bool saw_stacks;
};

static bool symbolize_loaded(struct symbolizer *symbolizer, struct build *build, const char *path,
                             struct error *err)
{
    struct symbolize_result result;
    bool done = symbolize_build(build, &symbolizer->options, &result, err);

    if (done && result.changed)
        done = trace_file_add_names(build, path, err);
    for (size_t i = 0; i < result.warnings.count; i++)
        message_print("warning: %s", result.warnings.items[i]);
    if (done)
        message_print("%s: %zu of %zu frames have names%s", path, result.named_frames,
                      result.frames, result.changed ? "" : " (unchanged)");
    free(result.warnings.items);
    return done;
}

/* The file may still be arriving, and what was written back would pass for the whole. */
static bool was_read_whole(const struct build *build, const char *path, struct error *err)
{
    return !build->file_ends_early ||
           error_set(err, "left the trace as it is: '%s' is cut short", path);
}

/* With a NULL path, the default trace. */
static bool symbolize_file(struct symbolizer *symbolizer, const char *path, struct error *err)
{
    struct build build;

    build_init(&build);

    bool done = load_build(path, &build, &path, err);
    if (done && build.profile.frames.count > 0) {
        symbolizer->saw_stacks = true;
        done = was_read_whole(&build, path, err) && symbolize_loaded(symbolizer, &build, path, err);
    }
    build_free(&build);
    return done;
}

static bool symbolize_folder(struct symbolizer *symbolizer, const char *folder, struct error *err)
{
    struct listing listing = {0};
    size_t failures = 0;
    bool listed = listing_add_folder(&listing, folder, err);

    for (size_t i = listing.traces.count; i-- > 0;) {
        struct error cause;

        if (!symbolize_file(symbolizer, listing.traces.items[i].path, &cause)) {
            message_print("%s", cause.message);
            failures++;
        }
    }
    if (failures > 0)
        error_format(err, "left %zu of the %zu files in '%s' as they were", failures,
                     listing.traces.count, folder);
    listing_free(&listing);
    return listed && failures == 0;
}

static bool symbolize_path(struct symbolizer *symbolizer, const char *path, struct error *err)
{
    struct stat info;
    bool exists = path && stat(path, &info) == 0;

    if (exists && S_ISDIR(info.st_mode))
        return symbolize_folder(symbolizer, path, err);
    if ((path && strcmp(path, "-") == 0) || (exists && !S_ISREG(info.st_mode)))
        return error_set(err, "symbolize works in place, and '%s' is not a regular file", path);
    if (exists && load_finds_journal(path))
        return error_set(err, "'%s' is a journal: make it a trace with `proctrace recover`", path);
    return symbolize_file(symbolizer, path, err);
}

static bool can_download(struct error *err)
{
    const char *servers = getenv("DEBUGINFOD_URLS");

    if (!servers || !*servers)
        return error_set(err, "--debuginfod needs the address of a server in DEBUGINFOD_URLS");
    return dlopen(DEBUGINFOD_LIBRARY, RTLD_NOW | RTLD_LOCAL) ||
           error_set(err, "--debuginfod needs the package libdebuginfod1: %s", dlerror());
}

static int run_symbolize(const struct arguments *arguments, struct error *err)
{
    struct symbolizer symbolizer = {
        .options.binary_path = arguments->values[OPTION_BINARY_PATH],
        .options.allow_network = arguments->values[OPTION_DEBUGINFOD] != NULL,
    };

    if ((symbolizer.options.allow_network && !can_download(err)) ||
        !symbolize_path(&symbolizer, arguments->operands[0], err))
        return STATUS_FAILED;
    if (!symbolizer.saw_stacks)
        error_format(err, "there are no call stacks to name: record them with `proctrace-run "
                          "--cpu-profile COMMAND`, or with --heap-profile");
    return symbolizer.saw_stacks ? STATUS_OK : STATUS_FAILED;
}

const struct command command_symbolize = {
    .name = "symbolize",
    .operands = "[TRACE]",
    .summary = "Write the names of functions into a trace with call stacks",
    .details =
        "A trace recorded with --cpu-profile or --heap-profile holds only addresses. Run this "
        "before the binaries are rebuilt, or the trace leaves the machine. The trace is "
        "changed in place, and then needs the binaries no more. The folders in "
        "PERFETTO_BINARY_PATH are searched after --binary-path.\n\n"
        "TRACE is a file, or a folder for each of its traces. It defaults to proctrace.json, "
        "else the newest trace in PROCTRACE_DIR.",
    .examples = "proctrace symbolize\n"
                "proctrace symbolize ci.json.gz --binary-path artifacts:sysroot",
    .options = options,
    .max_operands = 1,
    .run = run_symbolize,
};
