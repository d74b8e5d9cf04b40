/* arguments: parses a command line against a command's option table. */
#pragma once

#include "cli/command.h"

enum parse_result {
    PARSE_OK,
    PARSE_HELP,
    PARSE_VERSION,
    PARSE_FAILED,
};

/* Takes --name=VALUE, --name VALUE and unambiguous prefixes. argv[0] is skipped; the rest may be
 * reordered, and `arguments` points into it. */
enum parse_result arguments_parse(const struct command *command, int argc, char **argv,
                                  struct arguments *arguments, struct error *err);
/* Reads the value of the option `name` as a finite number. */
bool arguments_number(const char *name, const char *text, double *number, struct error *err);
/* False unless the text is a whole number within the bounds. The caller says what it wanted. */
bool arguments_whole_number(const char *text, int64_t least, int64_t most, int64_t *number);
