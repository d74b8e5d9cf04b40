/* help: the text of --help, made from the commands' own tables. It goes to stdout. */
#pragma once

#include "cli/command.h"

void help_print_overview(const struct command *const *commands, size_t count);
/* `invocation` is how the user called it: "proctrace env", "proctrace-run". */
void help_print_command(const struct command *command, const char *invocation);
