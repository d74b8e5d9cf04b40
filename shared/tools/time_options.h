/* time_options: the options by which a user asks Clang or lld for a time trace. */
#pragma once

#include "shared/tools/tool.h"

/* Whether the program may be one of those two. */
bool time_options_apply_to(const struct program *program);
/* Whether its command asks for one. If so, `path` gets where it goes. */
bool time_options_find_output(const struct program *program, struct buffer *path);
