/* naming: what a program is, and what it works on, from its command line. */
#pragma once

#include "shared/base/buffer.h"
#include "shared/tools/tool.h"

/* Sets every program's `name`. The rest of each program must be final. */
void naming_name_programs(struct build *build);
/* Appends the name that a command alone gives. `cwd` may be NULL. */
void naming_add_command(struct buffer *out, struct tool_call call, const char *cwd);
/* The command that a wrapper was asked to run; it may be empty. */
struct words naming_wrapped_command(struct tool_call call);
/* Whether its label is its whole name, as for a test of ctest. */
bool naming_goes_by_label(const struct build *build, const struct program *program);
/* A kernel trace also sees programs that are no part of a build. Their command is "[name]", as in
 * ps. Such a one is never a step but may start some, so it counts as a scheduler. */
void naming_set_background(struct program *program, const char *name, struct pool *pool);
bool naming_is_background(const struct program *program);
/* Appends the program alone, with no folder or operand: "cc1", "configure". */
void naming_add_tool(struct buffer *out, const struct program *program);
/* Whether it hands out work: make, ninja, cargo, a configure script, cmake when it configures or
 * builds (but not `cmake -E`), and so on. A fork of a scheduler is not one. */
bool naming_is_scheduler(const struct program *program);
/* Whether it is a shell, a shell script or a fork of one. */
bool naming_is_shell(const struct program *program);
/* The program that a build goes by: its root, or the scheduler that wrappers such as `env CC=clang`
 * put in its place. */
const struct program *naming_root(const struct build *build, uint32_t root);
