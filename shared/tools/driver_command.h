/* driver_command: what a build asked of a C-family compiler, and the parts of such a command.
 *
 * A command here is whole, however long it is, and its first word is the compiler. */
#pragma once

#include "shared/tools/tool.h"

/* Whether the program is a compiler's driver, or a front such as ccache that answers for one. If
 * so, `command` gets what it was asked to run. `runs_pass` is for a driver with an unknown name:
 * whether it started a program that driver_is_pass knows. */
bool driver_command_of(const struct program *program, bool runs_pass, struct words *command);
/* Whether it is a part of a compiler that only a driver starts, such as cc1. */
bool driver_is_pass(const struct program *program);
/* False if it stops after preprocessing, or does nothing. */
bool driver_compiles(struct words command);

/* Takes the arguments of a compiler or one of its passes up to the next folder in which it looks
 * for headers, and returns that; NULL if there is none. */
const char *driver_take_search_folder(struct tool_call *call);

struct driver_files {
    ARRAY(const char *) sources; /* each is one of the command's own words */
    const char *output;          /* NULL unless the command names it */
    const char *suffix; /* of an output that is named after its source: ".o", ".s" or NULL */
};

/* Replaces the contents of `files`, whose `sources.items` the caller frees. After `-x LANGUAGE`,
 * every operand counts as a source. */
void driver_find_files(struct words command, struct driver_files *files);
