/* command: a command in a record, and the program that is made of it. */
#pragma once

#include "shared/assembly/state.h"

struct command_text command_take(struct record *record);
/* Copies the command into the program. */
void command_store(struct assembly *assembly, const struct command_text *command,
                   struct program *program);
/* Whether two witnesses could be describing one program. A script has its interpreter in front for
 * some of them, and they may have masked different secrets. */
bool command_resembles(const struct command_text *seen, const struct command_text *called);
/* Whether the process has written over its arguments, as npm does: they are then one text, padded
 * with empty ones. */
bool command_is_title(const struct command_text *seen);
struct command_text command_of(const struct program *program);
/* The string of `sh -c STRING`; NULL for any other command. */
const char *command_shell_string(const struct command_text *command);
