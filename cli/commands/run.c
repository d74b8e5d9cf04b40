/* proctrace run, also called proctrace-run: traces one command. */
#include "cli/command.h"
#include "cli/launcher/descriptors.h"
#include "cli/launcher/root.h"
#include "cli/launcher/supervise.h"
#include "cli/render/summary.h"
#include "cli/support/install.h"
#include "cli/support/message.h"
#include "cli/support/progress_line.h"
#include "cli/symbols/symbolize.h"
#include "shared/base/path.h"
#include "shared/journal/lock.h"
#include "shared/session/finish.h"
#include "shared/session/leftovers.h"
#include "shared/session/output.h"
#include "shared/session/settings.h"
#include "shared/signal_safe/variables.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_OUTPUT "proctrace.json"

enum {
    STATUS_RUN_USAGE = 125
};

enum {
    OPTION_OUTPUT,
    OPTION_INTERVAL,
    OPTION_METADATA,
    OPTION_QUIET,
    OPTION_NO_FILES,
    OPTION_COMPILER_TRACES,
    OPTION_CPU_PROFILE,
    OPTION_HEAP_PROFILE,
    OPTION_PROFILE_ONLY,
    OPTION_PROFILE_DURATION,
    OPTION_JOURNAL_LIMIT,
};

static const struct option_spec options[] = {
    [OPTION_OUTPUT] = {"output", 'o', "FILE",
                       "Write the trace here (default " DEFAULT_OUTPUT "). A name that "
                       "ends in .gz is compressed",
                       .variable = VARIABLE_OUTPUT},
    [OPTION_INTERVAL] = {"interval", 0, "SECONDS",
                         "Time between samples of CPU, memory and I/O, from 0.001 to "
                         "86400 (default 0.1)",
                         .variable = VARIABLE_INTERVAL},
    [OPTION_METADATA] = {"metadata", 0, "K:V,K:V", "Store these keys and values in the trace",
                         .variable = VARIABLE_METADATA},
    [OPTION_QUIET] = {"quiet", 'q', NULL, "Print no summary", .variable = VARIABLE_QUIET},
    [OPTION_NO_FILES] = {"no-files", 0, NULL,
                         "Do not record which files programs read and write. The "
                         "critical path then knows only the order within scripts",
                         .variable = VARIABLE_NO_FILES},
    [OPTION_COMPILER_TRACES] = {"compiler-traces", 0, NULL,
                                "Have Clang and lld time their headers, templates and functions. "
                                "This adds two options to their commands",
                                .variable = VARIABLE_COMPILER_TRACES},
    [OPTION_CPU_PROFILE] = {"cpu-profile", 0, "HZ",
                            "Sample call stacks this often per second of CPU time (default "
                            "250, at most 1000)",
                            .variable = VARIABLE_CPU_PROFILE, .value_optional = true},
    [OPTION_HEAP_PROFILE] = {"heap-profile", 0, "BYTES",
                             "Sample an allocation once in this many bytes, on average "
                             "(default 128000)",
                             .variable = VARIABLE_HEAP_PROFILE, .value_optional = true},
    [OPTION_PROFILE_ONLY] = {"profile-only", 0, "GLOB,...",
                             "Profile only programs of these names, such as 'cc1*,ld'",
                             .variable = VARIABLE_PROFILE_ONLY},
    [OPTION_PROFILE_DURATION] = {"profile-duration", 0, "MS",
                                 "Stop profiling this many milliseconds after the start",
                                 .variable = VARIABLE_PROFILE_DURATION},
    [OPTION_JOURNAL_LIMIT] =
        {"journal-limit", 0, "SIZE",
         "Once the build's journal is this large, record only programs (default 1G)",
         .variable = VARIABLE_JOURNAL_LIMIT},
    {0},
};

struct run {
    const struct arguments *arguments;
    struct session_settings settings;
    const char *output_as_given;
    char output[PATH_MAX];
    char probe[PATH_MAX];
    struct session session;
    struct inherited_signals signals;
};

static bool read_profile(const char *const *values, struct ticket_profile *profile,
                         struct error *err)
{
    const struct profile_texts texts = {values[OPTION_CPU_PROFILE], values[OPTION_HEAP_PROFILE],
                                        values[OPTION_PROFILE_ONLY],
                                        values[OPTION_PROFILE_DURATION]};

    if (!settings_parse_profile(&texts, profile, err))
        return false;
    /* A variable may be left set between builds, but an option is meant for this one. */
    for (int i = OPTION_PROFILE_ONLY; i <= OPTION_PROFILE_DURATION; i++)
        if (values[i] && values[i] != getenv(options[i].variable) && !ticket_wants_stacks(profile))
            return error_set(err, "--%s needs --cpu-profile or --heap-profile", options[i].name);
    return true;
}

static bool read_settings(struct run *run, struct error *err)
{
    const char *const *values = run->arguments->values;
    const char *output = values[OPTION_OUTPUT];

    run->output_as_given = output ? output : DEFAULT_OUTPUT;
    run->settings = (struct session_settings){
        .tool = path_base(run->arguments->operands[0]),
        .output = run->output,
        .placement = output ? PLACE_REPLACE : PLACE_KEEP_OLD,
        .metadata = values[OPTION_METADATA],
        .ticket_flags = (values[OPTION_NO_FILES] ? 0 : TICKET_FILES) |
                        (values[OPTION_COMPILER_TRACES] ? TICKET_COMPILER_TRACES : 0),
    };
    /* The variable outlives one command, and every build under it must keep its trace. */
    if (output && output == getenv(VARIABLE_OUTPUT))
        run->settings.placement = PLACE_NUMBERED;
    if (!*run->output_as_given)
        return error_set(err, "the value of --output is empty");
    return read_profile(values, &run->settings.profile, err) &&
           settings_parse_journal_limit(values[OPTION_JOURNAL_LIMIT],
                                        &run->settings.detail_limit_bytes, err) &&
           settings_parse_interval(values[OPTION_INTERVAL], &run->settings.interval_ns, err);
}

static bool prepare(struct run *run, struct error *err)
{
    char program[PATH_MAX];
    struct error problem;

    if (!install_find_probe(run->probe, err))
        return false;
    if (!path_make_absolute(run->output_as_given, run->output))
        return error_from_errno(err, "cannot write the trace '%s'", run->output_as_given);
    if (!session_create(&run->session, &run->settings, err))
        return false;
    journal_lock(run->session.fd, LOCK_OF_LAUNCHER, false);
    if (install_find_program(program, &problem))
        leftovers_start_recovery(&run->session, program);
    if (run->settings.placement == PLACE_NUMBERED)
        path_make_parents(run->output, 0777, &problem);
    if (!output_check(run->output_as_given, &problem))
        message_print("%s; unless that changes, it will go in %.*s", problem.message,
                      (int)(path_base(run->session.journal) - run->session.journal),
                      run->session.journal);
    return true;
}

static void print_summary(struct build *build, const char *trace_path)
{
    struct buffer text = {0};
    struct screen screen = screen_of(file_writer_into(&text), STDERR_FILENO);
    struct error never;
    struct report report;

    symbolize_timings(build);
    report_make(build, &report);
    summary_print(&screen, &report, trace_path, strcmp(trace_path, DEFAULT_OUTPUT) == 0);
    file_writer_close(screen.out, &never);
    fputs(buffer_text(&text), stderr);
    buffer_free(&text);
    report_free(&report);
}

static void write_trace(const struct run *run)
{
    struct progress_line line;
    struct finish_request request = {
        .journal = run->session.journal,
        .fd = run->session.fd,
        .environment = environ,
        .progress = &line.progress,
    };
    struct finish_result result;

    progress_line_start(&line);
    finish_trace(&request, &result);
    progress_line_clear(&line);

    bool as_asked = strcmp(buffer_text(&result.trace_path), run->output) == 0;
    const char *shown = as_asked ? run->output_as_given : result.trace_path.data;
    if (result.outcome == FINISH_FAILED)
        message_print("%s; `proctrace recover` can try again", result.err.message);
    else if (result.outcome == FINISH_NOTHING)
        message_print("another process has taken the journal, so no trace was written here");
    else if (!run->arguments->values[OPTION_QUIET])
        print_summary(&result.build, shown);
    else if (!as_asked && run->settings.placement != PLACE_NUMBERED)
        message_print("the trace is in %s", shown);
    finish_result_free(&result);
}

static int run_untraced(const struct run *run, struct error *err)
{
    if (*err->message)
        message_print("%s; running the command untraced", err->message);
    return root_exec_untraced(run->arguments->operands[0], run->arguments->operands, &run->signals,
                              err);
}

static int run_traced(struct run *run, struct error *err)
{
    struct witness witness;
    struct root_launch launch = {run->arguments->operands, &run->session, run->probe, &run->signals,
                                 .witness = &witness};
    struct ticket ticket;
    int status;

    witness_start(&witness);

    enum root_outcome outcome = root_start(&launch, &ticket, &status, err);
    if (outcome != ROOT_TRACED) {
        witness_stop(&witness);
        session_abandon(&run->session);
        return outcome == ROOT_NOT_RUN ? status : run_untraced(run, err);
    }
    status = supervise_command(ticket.root_pid, &ticket, &run->session, &witness);
    witness_dismiss(&witness);
    write_trace(run);
    witness_stop(&witness);
    return supervise_end_like(status);
}

static int run_command(const struct arguments *arguments, struct error *err)
{
    struct run run = {.arguments = arguments};
    bool is_disabled = variables_disable_tracing(environ);

    /* The switch is for when something is wrong, so a bad setting must not stop the build then. */
    if (!is_disabled && !read_settings(&run, err))
        return STATUS_RUN_USAGE;
    descriptors_reserve_standard();
    root_hold_signals(&run.signals);
    if (is_disabled || !prepare(&run, err))
        return run_untraced(&run, err);
    return run_traced(&run, err);
}

const struct command command_run = {
    .name = "run",
    .operands = "[--] COMMAND...",
    .summary = "Trace a command and every process that it starts",
    .details = "It runs COMMAND, writes the trace and prints a summary on stderr. It ends with the "
               "command's exit code or signal. Without --output, the trace before is kept as "
               "proctrace.old.json, for 'proctrace diff'.\n\n"
               "proctrace-run is the same as 'proctrace run'. Its options go before COMMAND.",
    .examples = "proctrace-run -- make -j8\n"
                "proctrace-run -o build.json.gz --metadata job:nightly -- ninja\n"
                "proctrace-run --cpu-profile --heap-profile -- make\n"
                "proctrace-run -- sh -c './configure && make'",
    .options = options,
    .min_operands = 1,
    .max_operands = -1,
    .wraps_command = true,
    .usage_status = STATUS_RUN_USAGE,
    .run = run_command,
};
