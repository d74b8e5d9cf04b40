/* command: what a subcommand gives to main, which parses its options and prints its errors.
 * Its texts are the source of --help, and through that of all that scripts/make-manual writes. */
#pragma once

#include "shared/base/error.h"

enum exit_status {
    STATUS_OK = 0,
    STATUS_FAILED = 1,
    STATUS_USAGE = 2,
};

enum {
    MAX_OPTIONS = 24
};

/* Sets the error, and yields the status with which a command then ends. */
#define usage_error(err, ...) (error_format(err, __VA_ARGS__), STATUS_USAGE)

struct option_spec {
    const char *name; /* without dashes; NULL ends the table */
    char letter;      /* 0 if it has no short form */
    /* How help names its value; NULL for a switch. Shells complete FILE, TRACE, PATH and DIR. */
    const char *value;
    /* Shells offer the choices in a text such as "The unit: a (default), b or c". */
    const char *help;
    const char *variable; /* environment variable that stands in for it, or NULL */
    bool value_optional;  /* the value is given only as --name=VALUE */
};

/* What several commands say alike. */
#define HELP_ON_TRACE                                                               \
    "TRACE is a file, a folder of traces, or - for standard input. It defaults to " \
    "proctrace.json, else the newest trace in PROCTRACE_DIR."
#define OPTION_SPEC_BINARY_PATH                                              \
    {                                                                        \
        "binary-path", 0, "DIR:...",                                         \
            .help = "Look in these folders too for binaries and debug files" \
    }

struct arguments {
    /* By index in the option table: the last value given, "" for none, NULL if the option is
     * absent. */
    const char *values[MAX_OPTIONS];
    char **operands; /* ends with NULL */
    int operand_count;
};

struct command {
    const char *name;
    const char *operands; /* for the usage line */
    const char *summary;  /* one line */
    const char *details;  /* paragraphs, which --help wraps unless indented; or NULL */
    const char *examples; /* lines of shell, each of at most 78 columns */
    const struct option_spec *options;
    int min_operands, max_operands; /* a negative maximum is no limit */
    bool wraps_command;             /* options end at the first operand */
    int usage_status;               /* if not STATUS_USAGE */
    /* Returns the exit status. If it sets `err`, main prints that as one line. */
    int (*run)(const struct arguments *arguments, struct error *err);
};

/* Each is defined in the file of its name in cli/commands, and listed in cli/main.c. */
extern const struct command command_cpu, command_diff, command_doctor, command_env, command_export,
    command_history, command_import, command_merge, command_open, command_pprof, command_recover,
    command_report, command_run, command_sample, command_spans, command_symbolize, command_top,
    command_whatif, command_why;
