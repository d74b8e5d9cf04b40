#include "shared/trace/reader.h"

#include "shared/model/counter_names.h"
#include "shared/trace/counter_events.h"
#include "shared/trace/declared_tables.h"
#include "shared/trace/event_list.h"
#include "shared/trace/file_tables.h"
#include "shared/trace/invocation_events.h"
#include "shared/trace/lane_events.h"
#include "shared/trace/metadata_events.h"
#include "shared/trace/profile_tables.h"
#include "shared/trace/slice_events.h"
#include "shared/trace/timing_events.h"
#include "shared/trace/unknown_events.h"

#include <sys/stat.h>

enum {
    EVENTS_PER_REPORT = 4096
};

#define SIGNATURE(bytes, what)         \
    {                                  \
        bytes, sizeof(bytes) - 1, what \
    }
#define RECORD_IT "record the build with `proctrace-run COMMAND`"
#define OPEN_IT "Perfetto opens it as it is; for the processes, " RECORD_IT
#define TIME_TRACE "it is a time trace of Clang or lld, of one compile or link. " OPEN_IT
#define BAZEL_PROFILE "it is a Bazel profile. " OPEN_IT
#define UTF16 "UTF-16 text: convert it with `iconv -f UTF-16 -t UTF-8`"
#define PACKED(format) "packed with " format ": unpack it first, as only gzip is read"

static const struct {
    const char *bytes;
    size_t size;
    const char *what;
} foreign_formats[] = {
    SIGNATURE("\xff\xfe\0\0", "UTF-32 text: convert it to UTF-8"),
    SIGNATURE("\xff\xfe", UTF16),
    SIGNATURE("\xfe\xff", UTF16),
    SIGNATURE("[\0", UTF16),
    SIGNATURE("{\0", UTF16),
    SIGNATURE("\0[", UTF16),
    SIGNATURE("\0{", UTF16),
    SIGNATURE("\x1f\x8b", "gzipped twice: unpack it once"),
    SIGNATURE("PK\3\4", PACKED("zip")),
    SIGNATURE("\xfd\x37zXZ", PACKED("xz")),
    SIGNATURE("\x28\xb5\x2f\xfd", PACKED("zstd")),
    SIGNATURE("BZh", PACKED("bzip2")),
    SIGNATURE("# ninja log v", "ninja's own log, which has no processes: " RECORD_IT),
    SIGNATURE("version https://git-lfs", "a Git LFS pointer: run `git lfs pull`"),
};

/* The events with "ph":"M" that hold a part of the model. */
static const struct {
    const char *name;
    bool (*read)(struct trace_parser *parser, const struct node *args);
} named_events[] = {
    {TRACE_METADATA_EVENT, metadata_read},        {TRACE_INVOCATION_EVENT, invocation_event_read},
    {TRACE_FILES_EVENT, file_tables_read},        {TRACE_PROFILE_EVENT, profile_tables_read},
    {TRACE_DECLARED_EVENT, declared_tables_read}, {TRACE_SUMMARY_EVENT, summary_read},
    {TRACE_TIMINGS_EVENT, timing_tables_read},
};

struct trace_input {
    struct scanner scanner;
    struct event_list events;
    struct trace_parser parser;
    const char *path;
    const struct progress *progress;
    size_t file_size; /* 0 for a pipe */
    bool has_chrome_events;
    const char *foreign_kind; /* what its wrapper says it is, or NULL */
};

static bool check_format(struct trace_input *input, struct error *err)
{
    for (size_t i = 0; i < ARRAY_LEN(foreign_formats); i++)
        if (scanner_starts_with(&input->scanner, foreign_formats[i].bytes, foreign_formats[i].size))
            return error_set(err, "'%s' is %s", input->path, foreign_formats[i].what);
    return true;
}

static bool reject_start(struct trace_input *input, struct error *err)
{
    struct scanner *scanner = &input->scanner;

    if (scanner->fault)
        return error_set(err, "cannot read '%s': %s", input->path, scanner->fault);
    if (scanner_peek(scanner) == SCAN_END)
        return error_set(err, "'%s' is %s", input->path,
                         scanner->cut ? "cut short before its first event" : "empty");
    return error_set(err, "'%s' is not a trace: it does not start like JSON, with [ or {",
                     input->path);
}

static bool read_event(struct trace_parser *parser, const struct node *event, const char *phase)
{
    const struct node *args = node_get(event, "args");
    bool is_slice = strcmp(phase, "X") == 0;

    if (is_slice && strcmp(node_text(node_get(event, "cat"), ""), TRACE_SLICE_CATEGORY) == 0)
        return slice_event_read(parser, event);
    parser->has_other_slices |= is_slice && node_get(args, "argv");
    if (node_is(args, NODE_OBJECT) && strcmp(phase, "C") == 0 && args->size == 1 &&
        node_is_number(args + 1))
        return counter_event_read(parser, event, args + 1);
    for (size_t i = 0;
         node_is(args, NODE_OBJECT) && strcmp(phase, "M") == 0 && i < ARRAY_LEN(named_events); i++)
        if (strcmp(node_text(node_get(event, "name"), ""), named_events[i].name) == 0)
            return named_events[i].read(parser, args);
    return !parser->build->unknown.is_wanted || lane_event_is_derived(parser->build, event) ||
           unknown_event_read(parser, event);
}

static bool visit_event(void *context, const struct node *event)
{
    struct trace_input *input = context;
    const struct node *phase = node_get(event, "ph");
    size_t count = input->events.event_count + 1;

    input->has_chrome_events |= phase != NULL;
    if (count % EVENTS_PER_REPORT == 0)
        progress_report(input->progress, "reading",
                        input->file_size > 0 ? (size_t)gzoffset(input->scanner.file) : count,
                        input->file_size);
    return read_event(&input->parser, event, node_text(phase, ""));
}

static void visit_wrapper(void *context, const char *key, const struct node *value)
{
    struct trace_input *input = context;

    if (strcmp(key, "beginningOfTime") == 0)
        input->foreign_kind = TIME_TRACE;
    else if (node_get(value, "output_base") || node_get(value, "bazel_version"))
        input->foreign_kind = BAZEL_PROFILE;
}

static bool check_is_ours(const struct trace_input *input, bool cut_short, struct error *err)
{
    const struct build *build = input->parser.build;
    const char *cause = "it is JSON with no trace events in it";

    if (input->parser.has_metadata || build->programs.count > 0 ||
        build_find_counter(build, COUNTER_CPU_USER))
        return true;
    if (input->foreign_kind)
        cause = input->foreign_kind;
    else if (input->has_chrome_events)
        cause = "it is a Chrome trace from another tool, with no system_profiler_metadata event "
                "and no process slices";
    else if (cut_short)
        cause = "it is cut short before its first event";
    else if (!input->events.was_found)
        cause = "it is a JSON object with no \"traceEvents\" array";
    return error_set(err, "'%s' is not a proctrace trace: %s", input->path, cause);
}

static bool read_trace(struct trace_input *input, struct error *err)
{
    struct scanner *scanner = &input->scanner;
    struct trace_parser *parser = &input->parser;
    bool closed = event_list_walk(&input->events);

    if (!input->events.is_json)
        return reject_start(input, err);
    if (closed && input->events.was_found && scanner_peek(scanner) != SCAN_END)
        scanner_fail(scanner, "there is more after the end of the trace");
    if (*parser->fault.message || scanner->fault)
        return error_set(err, "cannot read '%s', line %lld: %s", input->path,
                         (long long)(scanner->fault ? scanner->line : input->events.event_line),
                         scanner->fault ? scanner->fault : parser->fault.message);
    if (!check_is_ours(input, !closed, err))
        return false;
    parser->build->file_ends_early = !closed || scanner->cut;
    parser->build->is_cut_short |= parser->build->file_ends_early;
    if (parser->build->file_ends_early)
        build_warn(parser->build, "'%s' is cut short after %zu events, so the rest is missing",
                   input->path, input->events.event_count);
    if (!parser->has_metadata)
        build_warn(parser->build,
                   "'%s' has no system_profiler_metadata event, so its start and host are unknown",
                   input->path);
    if (parser->has_other_slices && parser->build->programs.count == 0)
        build_warn(parser->build,
                   "the slices of '%s' were ignored: their \"cat\" is not \"process\"",
                   input->path);
    if (parser->early_point_count > 0)
        build_warn(
            parser->build,
            "left out %zu counter samples from before the start of '%s': its clock was set back",
            parser->early_point_count, input->path);
    parser_settle(parser, !closed);
    return bounds_check_totals(parser->build, &parser->fault) ||
           error_set(err, "cannot read '%s': %s", input->path, parser->fault.message);
}

bool trace_read(int fd, const char *path, const struct progress *progress, struct build *build,
                struct error *err)
{
    struct trace_input input = {.parser.build = build, .path = path, .progress = progress};
    struct stat info;

    if (fstat(fd, &info) == 0 && S_ISREG(info.st_mode))
        input.file_size = (size_t)info.st_size;
    input.events = (struct event_list){.scanner = &input.scanner,
                                       .visit = visit_event,
                                       .visit_wrapper = visit_wrapper,
                                       .context = &input};
    scanner_open(&input.scanner, fd);
    if (input.file_size > SCAN_MAX_STREAM_BYTES)
        scanner_fail(&input.scanner, "it is over the limit of 8 GiB");

    bool read = check_format(&input, err) && read_trace(&input, err);
    scanner_close(&input.scanner);
    parser_free(&input.parser);
    return read;
}
