/* function_names: symbolizes a loaded build in memory, for a command that shows its stacks. */
#pragma once

#include "shared/model/build.h"

/* Shows progress on a terminal. Bare addresses are still of use, so a failure only adds a warning
 * to the build, as do up to `most_warnings` binaries that lack names. */
void function_names_add(struct build *build, const char *binary_path, size_t most_warnings);
