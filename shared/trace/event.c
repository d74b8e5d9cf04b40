#include "shared/trace/event.h"

#include <math.h>
#include <time.h>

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
        json_put(args, key, json_of_text(text));
}

static void set_known_amount(json_t *args, const char *key, int64_t amount)
{
    if (amount > 0)
        json_put(args, key, json_integer(amount));
}

static void add_host(json_t *args, const struct host *host)
{
    if (host->cores > 0 && isfinite(host->cores))
        json_put(args, "host:cores", json_real(host->cores));
    set_known_amount(args, "host:machine_cores", host->machine_cores);
    set_known_amount(args, "host:memory_bytes", host->memory_bytes);
    set_known_amount(args, "host:machine_memory_bytes", host->machine_memory_bytes);
    set_known_text(args, "host:name", host->name);
    set_known_text(args, "host:kernel", host->kernel);
    set_known_text(args, "host:architecture", host->architecture);
}

static void add_command(json_t *args, const struct program *root)
{
    json_t *command = json_checked(json_array());
    const char *arg = root->argv;

    for (uint32_t i = 0; i < root->argc; i++, arg = program_next_arg(arg))
        json_push(command, json_of_text(arg));
    json_put(args, "build:command", command);
    set_known_text(args, "build:cwd", root->cwd);
    set_known_text(args, "proctrace:version", PROCTRACE_VERSION);
}

json_t *trace_event_metadata(const struct build *build)
{
    json_t *args = json_checked(json_pack("{si}", "version", TRACE_FORMAT_VERSION));

    for (size_t i = 0; i < build->metadata.count; i++) {
        const struct metadata_item *item = &build->metadata.items[i];

        json_put(args, item->key, json_of_text(item->value));
    }
    /* Readers depend on these two, so a user's key of the same name gives way. */
    json_put(args, "version", json_integer(TRACE_FORMAT_VERSION));
    json_put(args, "start_time", utc_time(build->start_time_ns));
    add_host(args, &build->host);
    if (build->programs.count > 0)
        add_command(args, &build->programs.items[0]);
    return json_checked(json_pack("{ss ss ss so}", "name", TRACE_METADATA_EVENT, "cat", "metadata",
                                  "ph", "M", "args", args));
}

json_t *trace_event_summary(const struct build *build)
{
    json_t *args = json_checked(json_object());
    json_t *warnings = json_checked(json_array());

    if (build->ending == ENDING_EXIT || build->ending == ENDING_SIGNAL)
        json_put(args, build->ending == ENDING_EXIT ? "exit_code" : "signal",
                 json_integer(build->status));
    json_put(args, "complete", json_boolean(build->complete));
    json_put(args, "files", json_boolean(build->has_files));
    if (build->end_us >= 0)
        json_put(args, "end_us", json_integer(build->end_us));
    if (build->cpu_attributed >= 0 && isfinite(build->cpu_attributed))
        json_put(args, "cpu_attributed", json_real(build->cpu_attributed));
    if (build->overhead_cpu_us >= 0)
        json_put(args, "overhead_cpu_us", json_integer(build->overhead_cpu_us));
    for (size_t i = 0; i < build->warnings.count; i++)
        json_push(warnings, json_of_text(build->warnings.items[i]));
    json_put(args, "warnings", warnings);
    return json_checked(
        json_pack("{ss ss so}", "name", TRACE_SUMMARY_EVENT, "ph", "M", "args", args));
}

json_t *trace_counter_value(const struct counter_kind *kind, double value)
{
    if (!isfinite(value))
        value = 0;
    if (kind->is_integer && fabs(value) < 0x1p63)
        return json_integer((json_int_t)value);
    return json_real(value);
}

json_t *trace_event_counter(const struct counter_kind *kind, int64_t time_us, double value)
{
    json_t *args = json_checked(json_object());

    json_put(args, kind->unit, trace_counter_value(kind, value));
    return json_checked(json_pack("{so so ss si si sI so}", "name", json_of_text(kind->name), "cat",
                                  json_of_text(kind->category), "ph", "C", "pid", TRACE_SYSTEM_PID,
                                  "tid", TRACE_SYSTEM_PID, "ts", (json_int_t)time_us, "args",
                                  args));
}
