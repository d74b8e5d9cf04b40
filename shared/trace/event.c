#include "shared/trace/event.h"

#include "shared/base/text.h"
#include "shared/trace/writer.h"

#include <math.h>
#include <time.h>

json_t *trace_json_checked(json_t *value)
{
    if (!value)
        mem_exhausted();
    return value;
}

json_t *trace_json_text(const char *text)
{
    json_t *string = json_string(text);

    if (!string) {
        struct buffer valid = {0};

        text_add_utf8(&valid, text);
        string = json_string(buffer_text(&valid));
        buffer_free(&valid);
    }
    return trace_json_checked(string);
}

void trace_json_set(json_t *object, const char *key, json_t *value)
{
    struct buffer valid = {0};

    text_add_utf8(&valid, key);
    if (json_object_set_new_nocheck(object, buffer_text(&valid), value) != 0)
        mem_exhausted();
    buffer_free(&valid);
}

void trace_json_append(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) != 0)
        mem_exhausted();
}

static json_t *utc_time(int64_t epoch_ns)
{
    time_t seconds = (time_t)(epoch_ns / NS_PER_S);
    int microseconds = (int)(epoch_ns % NS_PER_S / NS_PER_US);
    struct tm parts = {0};
    char text[32] = "";

    gmtime_r(&seconds, &parts);
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", &parts);
    return microseconds > 0 ? json_sprintf("%s.%06d+00:00", text, microseconds)
                            : json_sprintf("%s+00:00", text);
}

static void set_known_text(json_t *args, const char *key, const char *text)
{
    if (text && *text)
        trace_json_set(args, key, trace_json_text(text));
}

static void set_known_amount(json_t *args, const char *key, int64_t amount)
{
    if (amount > 0)
        trace_json_set(args, key, json_integer(amount));
}

static void add_host(json_t *args, const struct host *host)
{
    if (host->cores > 0 && isfinite(host->cores))
        trace_json_set(args, "host:cores", json_real(host->cores));
    set_known_amount(args, "host:machine_cores", host->machine_cores);
    set_known_amount(args, "host:memory_bytes", host->memory_bytes);
    set_known_amount(args, "host:machine_memory_bytes", host->machine_memory_bytes);
    set_known_text(args, "host:name", host->name);
    set_known_text(args, "host:kernel", host->kernel);
    set_known_text(args, "host:architecture", host->architecture);
}

static void add_command(json_t *args, const struct program *root)
{
    json_t *command = trace_json_checked(json_array());
    const char *arg = root->argv;

    for (uint32_t i = 0; i < root->argc; i++, arg = program_next_arg(arg))
        trace_json_append(command, trace_json_text(arg));
    trace_json_set(args, "build:command", command);
    set_known_text(args, "build:cwd", root->cwd);
    set_known_text(args, "proctrace:version", PROCTRACE_VERSION);
}

json_t *trace_event_metadata(const struct build *build)
{
    json_t *args = trace_json_checked(json_pack("{si}", "version", TRACE_FORMAT_VERSION));

    for (size_t i = 0; i < build->metadata.count; i++) {
        const struct metadata_item *item = &build->metadata.items[i];

        trace_json_set(args, item->key, trace_json_text(item->value));
    }
    /* Readers depend on these two, so a user's key of the same name gives way. */
    trace_json_set(args, "version", json_integer(TRACE_FORMAT_VERSION));
    trace_json_set(args, "start_time", utc_time(build->start_time_ns));
    add_host(args, &build->host);
    if (build->programs.count > 0)
        add_command(args, &build->programs.items[0]);
    return trace_json_checked(json_pack("{ss ss ss so}", "name", "system_profiler_metadata", "cat",
                                        "metadata", "ph", "M", "args", args));
}

json_t *trace_event_summary(const struct build *build)
{
    json_t *args = trace_json_checked(json_object());
    json_t *warnings = trace_json_checked(json_array());

    if (build->ending == ENDING_EXIT || build->ending == ENDING_SIGNAL)
        trace_json_set(args, build->ending == ENDING_EXIT ? "exit_code" : "signal",
                       json_integer(build->status));
    trace_json_set(args, "complete", json_boolean(build->complete));
    trace_json_set(args, "files", json_boolean(build->has_files));
    if (build->end_us >= 0)
        trace_json_set(args, "end_us", json_integer(build->end_us));
    if (build->cpu_attributed >= 0 && isfinite(build->cpu_attributed))
        trace_json_set(args, "cpu_attributed", json_real(build->cpu_attributed));
    if (build->overhead_cpu_us >= 0)
        trace_json_set(args, "overhead_cpu_us", json_integer(build->overhead_cpu_us));
    for (size_t i = 0; i < build->warnings.count; i++)
        trace_json_append(warnings, trace_json_text(build->warnings.items[i]));
    trace_json_set(args, "warnings", warnings);
    return trace_json_checked(
        json_pack("{ss ss so}", "name", "proctrace_summary", "ph", "M", "args", args));
}

json_t *trace_json_counter_value(const struct counter_kind *kind, double value)
{
    if (!isfinite(value))
        value = 0;
    if (kind->is_integer && fabs(value) < 0x1p63)
        return json_integer((json_int_t)value);
    return json_real(value);
}

json_t *trace_event_counter(const struct counter_kind *kind, int64_t time_us, double value)
{
    json_t *args = trace_json_checked(json_object());

    trace_json_set(args, kind->unit, trace_json_counter_value(kind, value));
    return trace_json_checked(
        json_pack("{so so ss si si sI so}", "name", trace_json_text(kind->name), "cat",
                  trace_json_text(kind->category), "ph", "C", "pid", TRACE_SYSTEM_PID, "tid",
                  TRACE_SYSTEM_PID, "ts", (json_int_t)time_us, "args", args));
}
