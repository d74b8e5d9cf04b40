#include "shared/trace/metadata_events.h"

#include "shared/base/stop_signals.h"
#include "shared/base/units.h"
#include "shared/base/words.h"
#include "shared/trace/unknown_events.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

enum {
    MAX_NOTES = 1000 /* metadata keys, and warnings */
};

/* In the year 2223, so that the end of a trace still fits in nanoseconds. */
#define LATEST_START_S INT64_C(8000000000)

static void write_known_text(struct json_writer *json, const char *key, const char *text)
{
    json_write_text(json, key, text && *text ? text : NULL);
}

static void write_known_amount(struct json_writer *json, const char *key, int64_t amount)
{
    event_write_amount(json, key, amount > 0 ? amount : UNMEASURED);
}

/* These keys hold a colon, which a user's key cannot. */
static void write_host(struct json_writer *json, const struct host *host)
{
    if (host->cores > 0 && isfinite(host->cores))
        json_write_real(json, "host:cores", host->cores);
    write_known_amount(json, "host:machine_cores", host->machine_cores);
    write_known_amount(json, "host:memory_bytes", host->memory_bytes);
    write_known_amount(json, "host:machine_memory_bytes", host->machine_memory_bytes);
    write_known_text(json, "host:name", host->name);
    write_known_text(json, "host:kernel", host->kernel);
    write_known_text(json, "host:architecture", host->architecture);
}

static void write_metadata_members(struct json_writer *json, const struct build *build)
{
    /* Readers depend on these two, so a user's key of the same name gives way. */
    json_write_integer(json, "version", TRACE_FORMAT_VERSION);
    for (size_t i = 0; i < build->metadata.count; i++)
        if (!words_listed(build->metadata.items[i].key, "start_time version"))
            json_write_text(json, build->metadata.items[i].key, build->metadata.items[i].value);
    json_write_text(json, "start_time", units_date(build->start_time_ns).text);
    write_host(json, &build->host);
    if (build->programs.count > 0) {
        write_known_text(json, "build:cwd", build->programs.items[0].cwd);
        json_write_text(json, "proctrace:version", PROCTRACE_VERSION);
    }
    unknown_write_members(json, build->unknown.metadata);
}

void metadata_write(struct json_writer *json, const char *key, const struct build *build)
{
    json_begin_object(json, key);
    write_metadata_members(json, build);
    json_end(json);
}

void metadata_event_write(struct json_writer *json, const struct build *build)
{
    event_begin(json, TRACE_METADATA_EVENT, "metadata", "M");
    json_begin_object(json, "args");
    write_metadata_members(json, build);
    if (build->programs.count > 0)
        event_write_command(json, "build:command", &build->programs.items[0]);
    event_end_with_args(json);
}

/* RFC 3339; without a zone it is UTC. */
bool metadata_read_start_time(const struct node *args, int64_t *epoch_ns)
{
    const char *text = node_text(node_get(args, "start_time"), "");
    struct tm parts = {0}, zone = {0};
    const char *rest = strptime(text, "%Y-%m-%d", &parts);
    int64_t fraction_ns = 0;

    rest = rest && *rest ? strptime(rest + 1, "%H:%M:%S", &parts) : NULL;
    if (rest && *rest == '.')
        for (int64_t unit = NS_PER_S / 10; isdigit((unsigned char)*++rest); unit /= 10)
            fraction_ns += (*rest - '0') * unit;
    if (rest && *rest)
        rest = strptime(rest, "%z", &zone);

    int64_t seconds = timegm(&parts) - zone.tm_gmtoff;
    if (!rest || *rest || seconds < 0 || seconds > LATEST_START_S)
        return false;
    *epoch_ns = seconds * NS_PER_S + fraction_ns;
    return true;
}

static bool check_version(struct trace_parser *parser, const struct node *version)
{
    /* In Fuchsia's profiler, `--metadata version:X` replaces the number with the user's text. */
    if (!node_is_number(version) || node_number(version) == TRACE_FORMAT_VERSION)
        return true;
    return error_set(&parser->fault, "it has format version %g, and this proctrace reads %d%s",
                     node_number(version), TRACE_FORMAT_VERSION,
                     node_number(version) > TRACE_FORMAT_VERSION ? ": use a newer proctrace" : "");
}

static bool read_host(struct trace_parser *parser, const struct node *args)
{
    struct host *host = &parser->build->host;
    const struct node *cores = node_get(args, "host:cores");
    int64_t whole_cores = 0;

    if (!parser_read_amount(parser, cores, BOUND_CORES, &whole_cores))
        return false;
    host->cores = cores && node_number(cores) >= 0.001 ? node_number(cores) : 0;
    snprintf(host->name, sizeof host->name, "%s", node_text(node_get(args, "host:name"), ""));
    snprintf(host->kernel, sizeof host->kernel, "%s", node_text(node_get(args, "host:kernel"), ""));
    snprintf(host->architecture, sizeof host->architecture, "%s",
             node_text(node_get(args, "host:architecture"), ""));
    return parser_read_amount(parser, node_get(args, "host:machine_cores"), BOUND_CORES,
                              &host->machine_cores) &&
           parser_read_amount(parser, node_get(args, "host:memory_bytes"), BOUND_BYTES,
                              &host->memory_bytes) &&
           parser_read_amount(parser, node_get(args, "host:machine_memory_bytes"), BOUND_BYTES,
                              &host->machine_memory_bytes);
}

static bool is_users_metadata(const struct node *item)
{
    return item->type == NODE_STRING && !strchr(item->key, ':') &&
           !words_listed(item->key, "start_time version");
}

static bool is_known_metadata(const struct node *item)
{
    return is_users_metadata(item) ||
           words_listed(item->key,
                        "version start_time host:cores host:machine_cores host:memory_bytes "
                        "host:machine_memory_bytes host:name host:kernel host:architecture "
                        "build:command build:cwd proctrace:version");
}

bool metadata_read(struct trace_parser *parser, const struct node *args)
{
    struct build *build = parser->build;

    if (!check_version(parser, node_get(args, "version")))
        return false;
    if (parser->has_metadata)
        return error_set(&parser->fault, "a second trace begins here: to read several as one, put "
                                         "them in a folder");
    parser->has_metadata = true;
    if (!metadata_read_start_time(args, &build->start_time_ns))
        build_warn(build, "the trace has no readable start_time, so times of day are wrong");
    FOR_EACH_NODE (item, args) {
        if (is_users_metadata(item) && build->metadata.count < MAX_NOTES)
            build_set_metadata(build, item->key, item->text);
    }
    build->unknown.metadata = unknown_members(parser, args, is_known_metadata);
    return read_host(parser, args);
}

void summary_write(struct json_writer *json, const char *key, const struct build *build)
{
    json_begin_object(json, key);
    event_write_ending(json, build->ending, build->status);
    json_write_bool(json, "complete", build->complete);
    json_write_bool(json, "files", build->has_files);
    if (build->has_reads)
        json_write_bool(json, "reads", true);
    if (build->is_cut_short)
        json_write_bool(json, "cut_short", true);
    if (build->stop_request.signal) {
        event_write_amount(json, "stop_signal", build->stop_request.signal);
        event_write_amount(json, "stop_us", build->stop_request.time_us);
    }
    event_write_amount(json, "end_us", build->end_us);
    if (build->cpu_attributed >= 0 && isfinite(build->cpu_attributed))
        json_write_real(json, "cpu_attributed", build->cpu_attributed);
    event_write_amount(json, "overhead_cpu_us", build->overhead_cpu_us);
    json_begin_array(json, "warnings");
    for (size_t i = 0; i < build->warnings.count; i++)
        json_write_text(json, NULL, build->warnings.items[i]);
    json_end(json);
    unknown_write_members(json, build->unknown.summary);
    json_end(json);
}

void summary_event_write(struct json_writer *json, const struct build *build)
{
    event_begin(json, TRACE_SUMMARY_EVENT, NULL, "M");
    summary_write(json, "args", build);
    json_end(json);
}

static bool is_known_summary(const struct node *item)
{
    return words_listed(item->key, "exit_code signal complete files reads cut_short stop_signal "
                                   "stop_us end_us cpu_attributed overhead_cpu_us warnings");
}

static bool read_stop_request(struct trace_parser *parser, const struct node *args)
{
    int64_t signal = 0, time_us = 0;

    if (!parser_read_amount(parser, node_get(args, "stop_signal"), UINT8_MAX, &signal) ||
        !parser_read_amount(parser, node_get(args, "stop_us"), BOUND_TIME_US, &time_us))
        return false;
    if (signal_asks_to_stop(signal))
        parser->build->stop_request = (struct stop_request){(int)signal, time_us};
    return true;
}

bool summary_read(struct trace_parser *parser, const struct node *args)
{
    struct build *build = parser->build;
    const struct node *complete = node_get(args, "complete"), *files = node_get(args, "files");
    const struct node *share = node_get(args, "cpu_attributed");
    const struct node *warnings = node_get(args, "warnings");

    parser->has_summary = true;
    parser->says_complete = complete != NULL;
    parser->says_files = files != NULL;
    build->complete = node_is(complete, NODE_TRUE);
    build->has_files = node_is(files, NODE_TRUE);
    build->has_reads = node_is(node_get(args, "reads"), NODE_TRUE);
    build->is_cut_short = node_is(node_get(args, "cut_short"), NODE_TRUE);
    if (node_is_number(share))
        build->cpu_attributed = MIN_OF(node_number(share), 1);
    if (node_is(warnings, NODE_ARRAY)) {
        FOR_EACH_NODE (warning, warnings) {
            if (warning->type == NODE_STRING && build->warnings.count < MAX_NOTES)
                build_warn(build, "%s", warning->text);
        }
    }
    build->unknown.summary = unknown_members(parser, args, is_known_summary);
    return parser_read_ending(parser, args, &build->ending, &build->status) &&
           read_stop_request(parser, args) &&
           parser_read_amount(parser, node_get(args, "end_us"), BOUND_TIME_US, &build->end_us) &&
           parser_read_amount(parser, node_get(args, "overhead_cpu_us"), BOUND_TIME_US,
                              &build->overhead_cpu_us);
}
