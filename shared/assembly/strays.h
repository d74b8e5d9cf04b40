/* strays: pairs a parent's records with children whose pids those records do not give. */
#pragma once

#include "shared/assembly/assembly.h"

/* For a process that nobody announced, which may be the shell of a system or popen. */
void strays_note_shell(struct assembly *assembly, uint32_t process,
                       const struct command_text *command);
/* popen returns before its shell has reported, so the two are paired when the shell has ended. */
void strays_note_call(struct live *parent, uint64_t token, const char *command, int64_t begun_us);
/* Gives the shell of that call and when the call began; NO_PROCESS if there is none. */
uint32_t strays_take_shell(const struct assembly *assembly, struct live *parent, uint64_t token,
                           int64_t *begun_us);
/* A child in a new pid namespace, which its parent knows by another pid; or NO_PROCESS. */
uint32_t strays_take_foreign(const struct assembly *assembly, struct live *parent);
/* For a child whose pid has turned up after all. */
void strays_forget(struct live *parent, uint32_t child);
