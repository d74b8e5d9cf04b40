/* proctrace whatif: predicts a build's time and memory with other jobs and cores, or after an edit.
 */
#include "cli/answers/rebuild/touch.h"
#include "cli/answers/replay/whatif_answer.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/input/load.h"
#include "cli/input/named_files.h"
#include "cli/output/destination.h"
#include "cli/output/overwrite.h"
#include "shared/base/units.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    OPTION_JOBS,
    OPTION_CORES,
    OPTION_MEMORY,
    OPTION_TOUCH,
    OPTION_FORMAT,
    OPTION_OUTPUT,
};

enum {
    MAX_JOBS = 1000000,
    MAX_PREDICTIONS = 1024,
    MAX_CORE_COUNTS = 64,
};

#define MIN_CORES 0.001

static const struct option_spec options[] = {
    [OPTION_JOBS] = {"jobs", 'j', "N,...",
                     .help = "The -j values to predict (default: 1, 2, 4 and so on, while "
                             "that gains)"},
    [OPTION_CORES] = {"cores", 0, "N,...",
                      .help = "Usable cores, such as 16, or 1.5 for a CPU quota. Several are "
                              "compared in one table (default: as recorded)"},
    [OPTION_MEMORY] = {"memory", 0, "SIZE",
                       .help = "Find the best -j that fits in this many bytes. K, M, G and T "
                               "are powers of 1024: 8G, 512M"},
    [OPTION_TOUCH] = {"touch", 0, "FILE,...",
                      .help = "Predict what a change to these files would run again"},
    [OPTION_FORMAT] = OPTION_SPEC_REPORT_FORMATS,
    [OPTION_OUTPUT] = OPTION_SPEC_OUTPUT,
    {0},
};

static bool parse_jobs(const char *text, uint32_t jobs[MAX_PREDICTIONS], size_t *count,
                       struct error *err)
{
    for (const char *next = text; next;) {
        char *end;
        unsigned long number = strtoul(next, &end, 10);

        if (!isdigit((unsigned char)*next) || number < 1 || number > MAX_JOBS ||
            (*end != ',' && *end != '\0'))
            return error_set(err, "--jobs needs whole numbers from 1 to %d, like 1,4,8, not '%s'",
                             MAX_JOBS, text);
        if (*count == MAX_PREDICTIONS)
            return error_set(err, "--jobs takes at most %d numbers", MAX_PREDICTIONS);
        jobs[(*count)++] = (uint32_t)number;
        next = *end == ',' ? end + 1 : NULL;
    }
    return true;
}

static bool parse_cores(const char *text, double cores[MAX_CORE_COUNTS], size_t *count,
                        struct error *err)
{
    for (const char *next = text; next;) {
        char *end;
        double number = strtod(next, &end);

        if (end != next + strspn(next, "0123456789.") || number < MIN_CORES || number > MAX_JOBS ||
            (*end != ',' && *end != '\0'))
            return error_set(err,
                             "--cores needs numbers from %g to %d, like 8, 1.5 or 2,4,8, not '%s'",
                             MIN_CORES, MAX_JOBS, text);
        if (*count == MAX_CORE_COUNTS)
            return error_set(err, "--cores takes at most %d numbers", MAX_CORE_COUNTS);
        cores[(*count)++] = number;
        next = *end == ',' ? end + 1 : NULL;
    }
    return true;
}

static bool parse_memory(const char *text, int64_t *bytes, struct error *err)
{
    if (!text)
        return true;
    *bytes = units_parse_size(text);
    if (*bytes == 0)
        return error_set(err, "--memory needs a size, like 8G, 1.5GiB, 512M or bytes, not '%s'",
                         text);
    return true;
}

static bool write_whatif(const struct build *build, const char *path,
                         const struct sweep_request *request, struct destination *destination,
                         struct error *err)
{
    struct answer answer = {"proctrace whatif", .row_limit = SIZE_MAX};
    struct graph graph;
    struct replay *replay = NULL;
    struct sweep sweep = {0};
    bool done = false;

    graph_make(build, &graph);
    if (graph.steps.count > 0) {
        replay = replay_prepare(&graph);
        sweep_make(replay, request, &sweep);
    }
    if (graph.steps.count == 0) {
        error_format(err, "'%s' has no steps to replay: %s", path,
                     build->programs.count > 0
                         ? "the build ran nothing"
                         : "it holds no processes; record with proctrace-run");
    } else if (request->budget_bytes >= 0 && sweep.one_job.peak_memory_bytes < 0) {
        error_format(err, "'%s' has no memory figures to compare with --memory", path);
    } else if (destination_begin_answer(destination, &answer, err)) {
        whatif_answer(&answer, build, &sweep);
        done = destination_end_answer(destination, &answer, err);
    }
    sweep_free(&sweep);
    replay_free(replay);
    graph_free(&graph);
    return done;
}

/* `names` is cut up at its commas. `unused` gets those of files that the build did not use. */
static bool find_touched(const struct build *build, char *names, bool *touched, const char **unused,
                         size_t *unused_count, struct error *err)
{
    for (const char *name; (name = strsep(&names, ","));) {
        size_t count;

        if (!*name)
            return error_set(err, "--touch needs files, like src/log.h or a.c,b.c");
        if (!named_files_find(build, name, touched, &count, err))
            return false;
        if (count == 0)
            unused[(*unused_count)++] = name;
    }
    return true;
}

static bool write_touch(const struct build *build, const char *path, const char *list,
                        struct destination *destination, struct error *err)
{
    if (!build->has_reads || build->programs.count == 0)
        return error_set(err,
                         "'%s' does not have every file that was read, which --touch needs: record "
                         "the build again, with files and below the journal's limit",
                         path);

    struct answer answer = {"proctrace whatif", .row_limit = SIZE_MAX};
    char *names = mem_strdup(list);
    bool *touched = mem_alloc(build->files.count, sizeof *touched);
    const char **unused = mem_alloc(strlen(list), sizeof *unused);
    size_t unused_count = 0;
    bool done = find_touched(build, names, touched, unused, &unused_count, err) &&
                destination_begin_answer(destination, &answer, err);

    if (done) {
        struct graph graph;
        struct recipes recipes;

        graph_make(build, &graph);
        recipes_find(&graph, &recipes);
        recipes_add_feeds(&recipes);
        touch_answer(&answer, &recipes, touched, unused, unused_count);
        done = destination_end_answer(destination, &answer, err);
        recipes_free(&recipes);
        graph_free(&graph);
    }
    free(unused);
    free(touched);
    free(names);
    return done;
}

static int run_whatif(const struct arguments *arguments, struct error *err)
{
    const char *const *values = arguments->values;
    uint32_t jobs[MAX_PREDICTIONS];
    double cores[MAX_CORE_COUNTS];
    struct sweep_request request = {jobs, .cores = cores, .budget_bytes = UNMEASURED};
    struct destination destination;
    struct build build;
    const char *path;

    if (!parse_jobs(values[OPTION_JOBS], jobs, &request.job_count, err) ||
        !parse_cores(values[OPTION_CORES], cores, &request.core_count, err) ||
        !parse_memory(values[OPTION_MEMORY], &request.budget_bytes, err) ||
        !destination_choose(&destination, REPORT_FORMATS, values[OPTION_FORMAT],
                            values[OPTION_OUTPUT], err))
        return STATUS_USAGE;
    if (values[OPTION_TOUCH] &&
        (values[OPTION_JOBS] || values[OPTION_CORES] || values[OPTION_MEMORY]))
        return usage_error(err, "--touch cannot be combined with --jobs, --cores or --memory");

    build_init(&build);
    bool done =
        load_build(arguments->operands[0], &build, &path, err) &&
        overwrite_check(destination.path, path, err) &&
        (values[OPTION_TOUCH] ? write_touch(&build, path, values[OPTION_TOUCH], &destination, err)
                              : write_whatif(&build, path, &request, &destination, err));
    build_free(&build);
    return done ? STATUS_OK : STATUS_FAILED;
}

const struct command command_whatif = {
    .name = "whatif",
    .operands = "[TRACE]",
    .summary = "Predict time and memory with another -j or more cores",
    .details = "It replays the steps of one recording, made at any -j. With both --memory and "
               "--jobs, the best is chosen among those counts. If the predictions cannot be "
               "trusted, it says why and names no best.\n\n"
               "With --touch it takes a full build, and lists the steps that a change would run "
               "again.\n\n" HELP_ON_TRACE,
    .examples = "proctrace whatif\n"
                "proctrace whatif --cores 16 --memory 8G\n"
                "proctrace whatif --cores 2,4,8\n"
                "proctrace whatif --touch tcp.c\n"
                "proctrace whatif build.json --jobs 4,8,12 --format json",
    .options = options,
    .max_operands = 1,
    .run = run_whatif,
};
