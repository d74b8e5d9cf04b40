/* proctrace export: a trace for the systems that keep a history of builds. */
#include "cli/command.h"

enum {
    OPTION_FORMAT,
    OPTION_OUTPUT,
    OPTION_PROCESSES,
    OPTION_MAX_BYTES,
    OPTION_SERVICE_NAME,
    OPTION_NO_HEADER,
};

static const struct option_spec options[] = {
    [OPTION_FORMAT] = {"format", 'f', "FORMAT", "otlp or csv (default: csv for *.csv, else otlp)",
                       .variable = NULL},
    [OPTION_OUTPUT] = {"output", 'o', "PATH", "Write here; DIR/ gets a file for each request",
                       .variable = NULL},
    [OPTION_PROCESSES] = {"processes", 0, NULL, "otlp: also a span for each program",
                          .variable = NULL},
    [OPTION_MAX_BYTES] = {"max-bytes", 0, "N", "otlp: the largest request (default 1000000)",
                          .variable = NULL},
    [OPTION_SERVICE_NAME] = {"service-name", 0, "NAME", "otlp: service.name (default build)",
                             .variable = "OTEL_SERVICE_NAME"},
    [OPTION_NO_HEADER] = {"no-header", 0, NULL, "csv: rows only, to add to a table",
                          .variable = NULL},
    {0},
};

static int run(const struct arguments *arguments, struct error *err)
{
    (void)arguments;
    error_format(err, "export is not implemented yet");
    return STATUS_FAILED;
}

const struct command command_export = {
    .name = "export",
    .operands = "[TRACE]",
    .summary = "Write a trace as OpenTelemetry spans, or its steps as CSV",
    .details =
        "TRACE is a file or a folder of traces, with the same default as in report. OTLP/JSON\n"
        "has one request on each line, to POST to a collector: proctrace sends nothing. The spans\n"
        "go under the TRACEPARENT that the build had, else under the one that is set now.",
    .examples = "proctrace export --format otlp --processes -o spans.jsonl\n"
                "proctrace export build.json -o requests/\n"
                "proctrace export -o steps.csv\n"
                "proctrace export --format csv --no-header >> history.csv",
    .options = options,
    .max_operands = 1,
    .run = run,
};
