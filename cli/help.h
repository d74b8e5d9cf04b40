/* help: the text of --help, made from the commands' own tables. It goes to stdout.
 * scripts/manual/help_text.py parses it. */
#pragma once

#include "cli/command.h"

enum {
    MAX_GROUP_SIZE = 7
};

/* The commands under one heading of the overview. */
struct command_group {
    const char *title;
    const struct command *commands[MAX_GROUP_SIZE + 1]; /* ends with NULL */
};

void help_print_overview(const struct command_group *groups, size_t count);
/* `invocation` is how the user called it: "proctrace env", "proctrace-run". */
void help_print_command(const struct command *command, const char *invocation);
