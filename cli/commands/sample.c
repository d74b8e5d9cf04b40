/* proctrace sample: streams the machine's counters to a file, as Fuchsia's build profiler does. */
#include "cli/arguments.h"
#include "shared/base/clock.h"
#include "shared/base/path.h"
#include "shared/model/secrets/secrets.h"
#include "shared/proc/process_tree.h"
#include "shared/session/ci.h"
#include "shared/trace/event.h"

#include <errno.h>
#include <float.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define SHORTEST_SLEEP_NS (10 * NS_PER_MS)
#define LONGEST_INTERVAL_S 1e9 /* keeps deadlines within 64 bits of nanoseconds */

enum {
    OPTION_OUTPUT,
    OPTION_INTERVAL,
    OPTION_PID,
    OPTION_METADATA,
    OPTION_PROC_DIR,
};

static const struct option_spec options[] = {
    [OPTION_OUTPUT] = {.name = "output",
                       .letter = 'o',
                       .value = "FILE",
                       .help = "The trace to write (required)"},
    [OPTION_INTERVAL] = {.name = "interval",
                         .value = "SECONDS",
                         .help = "Time between samples (default 1.0)"},
    [OPTION_PID] = {.name = "pid",
                    .value = "N",
                    .help = "Also count the open file descriptors of process N and its "
                            "descendants"},
    [OPTION_METADATA] = {.name = "metadata",
                         .value = "K:V,K:V",
                         .help = "Store these keys and values in the trace"},
    [OPTION_PROC_DIR] = {.name = "proc-dir",
                         .value = "DIR",
                         .help = "Where to read the counters (default /proc)"},
    {0},
};

struct settings {
    const char *output;
    const char *metadata;
    const char *proc_dir;
    int64_t interval_ns;
    int32_t pid; /* 0 for none */
};

struct stream {
    FILE *file;
    int failure;     /* the errno of the first failed write */
    int64_t time_us; /* of the sample in hand */
};

/* Any whole number passes. One that no process can have counts as none. */
static bool parse_pid(const char *text, int32_t *pid, struct error *err)
{
    char *end;
    long long number = strtoll(text, &end, 10);

    if (end == text || *end)
        return error_set(err, "bad value '%s' for --pid: it must be a whole number", text);
    *pid = number > 0 && number <= INT32_MAX ? (int32_t)number : 0;
    return true;
}

static bool read_settings(const char *const *values, struct settings *settings, struct error *err)
{
    double interval_s = 1;

    *settings = (struct settings){
        .output = values[OPTION_OUTPUT],
        .metadata = values[OPTION_METADATA] ? values[OPTION_METADATA] : "",
        .proc_dir = values[OPTION_PROC_DIR] ? values[OPTION_PROC_DIR] : "/proc",
    };
    if (!settings->output)
        return error_set(err, "missing --output FILE (see proctrace sample --help)");
    if (values[OPTION_INTERVAL] &&
        !arguments_number("interval", values[OPTION_INTERVAL], &interval_s, err))
        return false;
    settings->interval_ns = (int64_t)(MIN_OF(MAX_OF(interval_s, 0), LONGEST_INTERVAL_S) * NS_PER_S);
    return !values[OPTION_PID] || parse_pid(values[OPTION_PID], &settings->pid, err);
}

static void note_write(struct stream *stream, bool succeeded)
{
    if (!succeeded && !stream->failure)
        stream->failure = errno ? errno : EIO;
}

/* The comma goes before an event, so a killed run lacks only the closing bracket. */
static void write_event(struct stream *stream, const char *before, json_t *event, size_t digits)
{
    size_t flags = JSON_ENSURE_ASCII | JSON_REAL_PRECISION(digits);

    note_write(stream, fputs(before, stream->file) >= 0 &&
                           json_dumpf(event, stream->file, flags) == 0 &&
                           fflush(stream->file) == 0);
    json_decref(event);
}

/* Enough to read the same value back, without turning 2.08 into 2.0800000000000001. */
static size_t digits_needed(double value)
{
    int digits = DBL_DIG;

    for (; digits < DBL_DECIMAL_DIG; digits++) {
        char text[32];

        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    return (size_t)digits;
}

static void write_counter(void *context, const struct counter_kind *kind, double value)
{
    struct stream *stream = context;

    write_event(stream, ",\n", trace_event_counter(kind, stream->time_us, value),
                digits_needed(value));
}

static void set_ci_item(void *context, const char *key, const char *value, size_t length)
{
    struct build *build = context;

    build_set_metadata(build, key, pool_printf(&build->pool, "%.*s", (int)length, value));
}

static void write_metadata(struct stream *stream, const char *metadata, int64_t start_time_ns)
{
    struct build build;

    build_init(&build);
    build.start_time_ns = start_time_ns;
    ci_visit_metadata(set_ci_item, &build);
    secrets_mask_build(&build, environ);
    build_parse_metadata(&build, metadata);
    write_event(stream, "[\n", trace_event_metadata(&build), DBL_DECIMAL_DIG);
    build_free(&build);
}

/* Blocked signals stay pending even if they were inherited as ignored, as after `&` in a script. */
static sigset_t block_stop_signals(void)
{
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    return signals;
}

/* False if one of the signals came first. */
static bool sleep_until(int64_t deadline_ns, const sigset_t *signals)
{
    for (;;) {
        int64_t left_ns = deadline_ns - clock_ns(CLOCK_MONOTONIC);
        struct timespec timeout = clock_timespec(MAX_OF(left_ns, 0));

        if (sigtimedwait(signals, NULL, &timeout) > 0)
            return false;
        if (errno != EINTR)
            return true;
    }
}

static void sample_until_stopped(const struct settings *settings, const sigset_t *stop_signals,
                                 struct stream *stream)
{
    struct machine *machine =
        machine_open(&(struct machine_options){settings->proc_dir, sysconf(_SC_PAGESIZE), false});
    struct counter_sink sink = {write_counter, stream};
    struct process_tree tree = {.root_pid = settings->pid};
    int64_t start_ns = clock_ns(CLOCK_MONOTONIC), deadline_ns = start_ns;

    if (!machine)
        mem_exhausted();
    write_metadata(stream, settings->metadata, clock_ns(CLOCK_REALTIME));
    for (bool is_last = false;;) {
        int64_t now_ns = clock_ns(CLOCK_MONOTONIC);

        stream->time_us = (now_ns - start_ns) / NS_PER_US;
        machine_sample(machine, now_ns, &sink);
        if (tree.root_pid)
            process_tree_sample(&tree, settings->proc_dir, &sink);
        if (is_last || stream->failure)
            break;

        int64_t earliest_ns = clock_ns(CLOCK_MONOTONIC) + SHORTEST_SLEEP_NS;
        deadline_ns = MAX_OF(deadline_ns + settings->interval_ns, earliest_ns);
        is_last = !sleep_until(deadline_ns, stop_signals);
    }
    machine_close(machine);
}

static bool write_trace(const struct settings *settings, struct error *err)
{
    sigset_t stop_signals = block_stop_signals();
    struct stream stream = {0};

    /* A closed pipe or a file size limit is then a failed write like any other. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    if (!path_make_parents(settings->output, 0777, err))
        return false;
    stream.file = fopen(settings->output, "we");
    note_write(&stream, stream.file != NULL);
    if (stream.file) {
        sample_until_stopped(settings, &stop_signals, &stream);
        note_write(&stream, fputs("\n]\n", stream.file) >= 0);
        note_write(&stream, fclose(stream.file) == 0);
    }
    errno = stream.failure;
    return !stream.failure || error_from_errno(err, "cannot write '%s'", settings->output);
}

static int run_sample(const struct arguments *arguments, struct error *err)
{
    struct settings settings;

    if (!read_settings(arguments->values, &settings, err))
        return STATUS_USAGE;
    return write_trace(&settings, err) ? STATUS_OK : STATUS_FAILED;
}

const struct command command_sample = {
    .name = "sample",
    .operands = "",
    .summary = "Record only the machine's counters, beside a running build",
    .details = "It samples CPU, memory, I/O and network use, and starts no command. It runs until "
               "SIGINT, SIGTERM or SIGHUP, even if the --pid process ends. Its options and output "
               "are those of Fuchsia's build profiler.",
    .examples = "proctrace sample -o counters.json    # until Ctrl-C\n"
                "proctrace sample -o counters.json --interval 0.2 --pid \"$(pgrep -o ninja)\"",
    .options = options,
    .run = run_sample,
};
