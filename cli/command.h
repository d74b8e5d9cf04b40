/* command: what a subcommand gives to main, which parses its options and prints its errors. */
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

struct option_spec {
    const char *name;  /* without dashes; NULL ends the table */
    char letter;       /* 0 if it has no short form */
    const char *value; /* how help names its value; NULL for a switch */
    const char *help;
    const char *variable; /* environment variable that stands in for it, or NULL */
    bool value_optional;  /* the value is given only as --name=VALUE */
};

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
    const char *details;  /* paragraphs for --help, or NULL */
    const char *examples; /* lines for --help */
    const struct option_spec *options;
    int min_operands, max_operands; /* a negative maximum is no limit */
    bool wraps_command;             /* options end at the first operand */
    int usage_status;               /* if not STATUS_USAGE */
    /* Returns the exit status. If it sets `err`, main prints that as one line. */
    int (*run)(const struct arguments *arguments, struct error *err);
};

extern const struct command command_run, command_env, command_sample, command_recover, command_diff,
    command_whatif;
extern const struct command command_report, command_spans, command_import;
extern const struct command command_symbolize, command_pprof;
extern const struct command command_cpu, command_open;
extern const struct command command_merge, command_export, command_doctor;
