/* proctrace report: where a build's time and memory went, and what to do about it. */
#include "cli/command.h"
#include "cli/destination.h"
#include "cli/input/load.h"
#include "cli/progress_line.h"
#include "cli/symbols/symbolize.h"
#include "cli/views/page/page.h"
#include "cli/views/report/report_document.h"
#include "cli/views/report/report_json.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    DEFAULT_ROWS = 10,
    SYMBOL_WARNINGS_SHOWN = 3,
};

enum {
    OPTION_FORMAT,
    OPTION_OUTPUT,
    OPTION_ROWS,
    OPTION_BINARY_PATH,
};

static const struct option_spec options[] = {
    [OPTION_FORMAT] = OPTION_SPEC_FORMAT,
    [OPTION_OUTPUT] = OPTION_SPEC_OUTPUT,
    [OPTION_ROWS] = {"rows", 'n', "N", "Rows in a text or Markdown table, or 'all' (default 10)",
                     .variable = NULL},
    [OPTION_BINARY_PATH] = OPTION_SPEC_BINARY_PATH,
    {0},
};

static bool parse_rows(const char *text, size_t *rows, struct error *err)
{
    char *end;

    *rows = text ? SIZE_MAX : DEFAULT_ROWS;
    if (!text || strcmp(text, "all") == 0)
        return true;

    long count = strtol(text, &end, 10);
    if (count < 1 || *end)
        return error_set(err, "--rows takes a number above 0 or 'all', not '%s'", text);
    *rows = (size_t)count;
    return true;
}

/* `-o proctrace.json` is an easy slip, and would lose the trace. */
static bool spares_trace(const char *output, const char *source, struct error *err)
{
    struct stat written;
    struct stat trace;

    if (output && stat(output, &written) == 0 && stat(source, &trace) == 0 &&
        S_ISREG(trace.st_mode) && written.st_dev == trace.st_dev && written.st_ino == trace.st_ino)
        return error_set(err, "'%s' is the trace itself: give --output another file", output);
    return true;
}

/* In memory only. Addresses still make a report, so a failure is a warning. */
static void name_functions(struct build *build, const char *binary_path)
{
    struct progress_line line;
    struct symbolize_options wanted = {.binary_path = binary_path, .progress = &line.progress};
    struct symbolize_result result = {0};
    struct error err = {0};

    progress_line_start(&line);
    if (!symbolize_build(build, &wanted, &result, &err))
        build_warn(build, "%s", err.message);
    progress_line_clear(&line);
    for (size_t i = 0; i < MIN_OF(result.warnings.count, SYMBOL_WARNINGS_SHOWN); i++)
        build_warn(build, "%s", result.warnings.items[i]);
    if (result.warnings.count > SYMBOL_WARNINGS_SHOWN)
        build_warn(build, "%zu binaries in all lack names: proctrace symbolize lists them",
                   result.warnings.count);
    free(result.warnings.items);
}

static bool write_report(struct destination *destination, const struct build *build,
                         const char *source, size_t rows, struct error *err)
{
    struct report report;

    if (!spares_trace(destination->path, source, err) || !destination_open(destination, err))
        return false;
    report_make(build, &report);
    report_add_stacks(&report);
    if (destination->format == FORMAT_JSON)
        report_write_json(destination->file, &report);
    else if (destination->format == FORMAT_HTML)
        page_write(destination->file, &report);
    else
        report_write_document(destination->file, destination->format, &report, source, rows);
    report_free(&report);
    return destination_close(destination, err);
}

static int run_report(const struct arguments *arguments, struct error *err)
{
    const char *const *values = arguments->values;
    struct destination destination;
    struct build build;
    const char *source;
    size_t rows;

    if (!destination_choose(&destination, values[OPTION_FORMAT], values[OPTION_OUTPUT], err) ||
        !parse_rows(values[OPTION_ROWS], &rows, err))
        return STATUS_USAGE;
    build_init(&build);

    bool done = load_build(arguments->operands[0], &build, &source, err);
    if (done && report_has_stacks(&build))
        name_functions(&build, values[OPTION_BINARY_PATH]);
    done = done && write_report(&destination, &build, source, rows, err);
    build_free(&build);
    return done ? STATUS_OK : STATUS_FAILED;
}

const struct command command_report = {
    .name = "report",
    .operands = "[TRACE]",
    .summary = "Show where the time and memory went, and what to do about it",
    .details = "It lists what is wrong, the slowest steps and programs, the critical path and what "
               "was alive at the memory peak. The HTML page adds a timeline. Without --format, the "
               "suffix of --output decides.\n\n" HELP_ON_TRACE,
    .examples = "proctrace report\n"
                "proctrace report build.json -o build.html\n"
                "proctrace report --format markdown >> \"$GITHUB_STEP_SUMMARY\"",
    .options = options,
    .max_operands = 1,
    .run = run_report,
};
