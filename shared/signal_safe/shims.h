/* shims: links to proctrace that have the names of static build tools, in a folder that
 * `proctrace env` puts first in PATH. Only the shell that switched tracing on needs them, as it has
 * no probe to see its execs. Each probe takes the folder out of its own process's PATH again. */
#pragma once

#include "shared/base/common.h"

/* The start of the folder's name. */
#define SHIMS_FOLDER ".proctrace-shims-"

/* Whether the path is that of a shim. */
bool shims_hold(const char *path);
/* Edits the variable in place. */
void shims_leave_path(char *const *environment);
