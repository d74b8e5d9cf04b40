/* proctrace export: a trace for the systems that keep a history of builds, and for editors. */
#include "cli/arguments.h"
#include "cli/formats/compile_commands/database.h"
#include "cli/formats/csv/csv.h"
#include "cli/formats/otlp/otlp.h"
#include "cli/input/load.h"
#include "cli/output/destination.h"
#include "cli/output/overwrite.h"
#include "cli/support/message.h"
#include "shared/base/path.h"

#include <stdlib.h>

#define DEFAULT_SERVICE_NAME "build"

/* Below the 1 MiB that nginx lets through to a collector unless told otherwise. */
enum {
    DEFAULT_MAX_BYTES = 1000000
};

enum {
    OPTION_FORMAT,
    OPTION_OUTPUT,
    OPTION_PROCESSES,
    OPTION_MAX_BYTES,
    OPTION_SERVICE_NAME,
    OPTION_NO_HEADER,
};

static const struct option_spec options[] = {
    [OPTION_FORMAT] = {"format", 'f', "FORMAT",
                       .help = "The format: otlp (default), csv or compile-commands"},
    [OPTION_OUTPUT] = {"output", 'o', "PATH",
                       .help = "Write here; DIR/ gets a file for each request"},
    [OPTION_PROCESSES] = {"processes", 0, NULL, .help = "otlp: also a span for each program"},
    [OPTION_MAX_BYTES] = {"max-bytes", 0, "N",
                          .help = "otlp: the largest request (default 1000000)"},
    [OPTION_SERVICE_NAME] = {"service-name", 0, "NAME", "otlp: service.name (default build)",
                             .variable = "OTEL_SERVICE_NAME"},
    [OPTION_NO_HEADER] = {"no-header", 0, NULL, .help = "csv: rows only, to add to a table"},
    {0},
};

struct plan {
    bool with_header;
    struct otlp_options otlp;
    int64_t max_bytes;
    struct destination destination;
    bool to_folder;
};

static bool check_options_fit(const char *const *values, enum format format, struct error *err)
{
    if (format != FORMAT_OTLP && (values[OPTION_PROCESSES] || values[OPTION_MAX_BYTES]))
        return error_set(err, "--processes and --max-bytes are for --format otlp");
    if (format != FORMAT_CSV && values[OPTION_NO_HEADER])
        return error_set(err, "--no-header is for --format csv");
    return true;
}

static bool make_plan(const char *const *values, struct plan *plan, struct error *err)
{
    const char *service = values[OPTION_SERVICE_NAME], *max_bytes = values[OPTION_MAX_BYTES];

    *plan = (struct plan){
        .with_header = !values[OPTION_NO_HEADER],
        .otlp = {service && *service ? service : DEFAULT_SERVICE_NAME, getenv("TRACEPARENT"),
                 values[OPTION_PROCESSES] != NULL},
        .max_bytes = DEFAULT_MAX_BYTES,
    };
    if (!destination_choose(&plan->destination, FORMAT_OTLP | FORMAT_CSV | FORMAT_COMPILE_COMMANDS,
                            values[OPTION_FORMAT], values[OPTION_OUTPUT], err) ||
        !check_options_fit(values, plan->destination.format, err))
        return false;
    if (max_bytes &&
        !arguments_whole_number(max_bytes, OTLP_LEAST_REQUEST_BYTES, GIB, &plan->max_bytes))
        return error_set(err, "--max-bytes takes a number from %d to %lld, not '%s'",
                         OTLP_LEAST_REQUEST_BYTES, (long long)GIB, max_bytes);

    const char *path = plan->destination.path;
    plan->to_folder = path && (path_has_suffix(path, "/") || path_is_folder(path));
    return !(plan->destination.format == FORMAT_CSV && plan->to_folder) ||
           error_set(err, "'%s' is a folder: give --output a file for CSV", path);
}

static bool write_spans(const struct exported_build *exported, const struct plan *plan,
                        struct file_writer *out, struct error *err)
{
    struct otlp_requests requests = {
        .stream = out,
        .folder = plan->destination.path,
        .max_bytes = (size_t)plan->max_bytes,
    };

    if (exported->build->start_time_ns <= 0)
        message_print("warning: the trace has no start time, so its spans start in 1970");
    otlp_write(&requests, exported, &plan->otlp);
    if (requests.cut_count > 0)
        message_print("warning: cut %zu of the spans and resources to fit --max-bytes %zu",
                      requests.cut_count, requests.max_bytes);
    return otlp_requests_close(&requests, err);
}

static void warn_if_inexact(const struct inexact *inexact, const char *why)
{
    if (inexact->count > 0)
        message_print("warning: %zu of the commands cannot be exact, as with '%s': %s",
                      inexact->count, inexact->example, why);
}

static void warn_about_commands(const struct database *database)
{
    if (database->is_from_elsewhere)
        message_print("warning: the build's folder is not here, so deleted sources are listed too");
    warn_if_inexact(&database->masked, "what looked like a secret is masked");
    warn_if_inexact(&database->unexpanded, "a response file is gone, changed or too large");
    warn_if_inexact(&database->not_utf8, "JSON cannot hold bytes that are not UTF-8");
}

static bool export_commands(const struct build *build, const struct plan *plan, struct error *err)
{
    struct destination destination = plan->destination;
    struct database database = {0};
    struct file_writer *out = NULL;

    message_print_warnings(build);
    if (plan->to_folder && !path_make_folder(destination.path, err))
        return false;
    if (plan->to_folder)
        destination.path = pool_printf(&database.pool, "%s%s" DATABASE_NAME, destination.path,
                                       path_has_suffix(destination.path, "/") ? "" : "/");
    database_add_build(&database, build);
    warn_about_commands(&database);

    bool updates = destination.path && !file_writer_is_stream(destination.path);
    if (!updates || database_add_older(&database, destination.path, err))
        out = destination_open_writer(&destination, err);
    if (out && database.entries.count == 0)
        message_print("warning: the build compiled no C-family source that is still there. "
                      "Trace a build from clean");
    if (out)
        database_write(&database, out);

    bool done = out && file_writer_close(out, err);
    database_free(&database);
    return done;
}

static bool export_build(const struct build *build, const struct plan *plan, struct error *err)
{
    struct file_writer *out = NULL;
    struct exported_build exported;
    bool done = true;

    message_print_warnings(build);
    if (plan->to_folder ? !path_make_folder(plan->destination.path, err)
                        : !(out = destination_open_writer(&plan->destination, err)))
        return false;
    exported_build_make(build, &exported);
    if (plan->destination.format == FORMAT_CSV)
        csv_write(out, &exported, plan->with_header);
    else
        done = write_spans(&exported, plan, out, err);
    exported_build_free(&exported);
    return out ? file_writer_close(out, err) : done;
}

static int run_export(const struct arguments *arguments, struct error *err)
{
    struct plan plan;
    struct build build;
    const char *source;

    if (!make_plan(arguments->values, &plan, err))
        return STATUS_USAGE;
    build_init(&build);

    bool done =
        load_all_runs(arguments->operands[0], &build, &source, err) &&
        overwrite_check(plan.destination.path, source, err) &&
        (plan.destination.format == FORMAT_COMPILE_COMMANDS ? export_commands(&build, &plan, err)
                                                            : export_build(&build, &plan, err));
    build_free(&build);
    return done ? STATUS_OK : STATUS_FAILED;
}

const struct command command_export = {
    .name = "export",
    .operands = "[TRACE]",
    .summary = "Write OpenTelemetry spans, CSV or compile_commands.json",
    .details =
        "OTLP/JSON has one request on each line, to POST to a collector: proctrace sends nothing. "
        "The spans go under the TRACEPARENT that the build had, else under the one that is set "
        "now. compile-commands is the file that clangd reads; an --output that exists is updated, "
        "so an incremental build will do. Without --format, an --output named *.csv or "
        "compile_commands.json decides.\n\n" HELP_ON_TRACE,
    .examples = "proctrace export --format otlp --processes -o spans.jsonl\n"
                "proctrace export build.json -o requests/\n"
                "proctrace export -o steps.csv\n"
                "proctrace export --format csv --no-header >> history.csv\n"
                "proctrace export --format compile-commands -o compile_commands.json",
    .options = options,
    .max_operands = 1,
    .run = run_export,
};
