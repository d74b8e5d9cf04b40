/* project_files: tells the files that a project's people edit from those of the system and of its
 * tools. Paths are absolute. */
#pragma once

#include "shared/base/buffer.h"
#include "shared/model/build.h"

/* Whether it is near the folder of that program's invocation, or at least outside the system's
 * folders. What lies in a hidden folder, such as .git or ~/.cargo, is a tool's. */
bool project_file_is_own(const struct build *build, uint32_t program, const char *path);
/* Whether it is a list of what a compiler read, for the build tool. */
bool project_file_lists_dependencies(const char *path);
/* Linkers and rustc open libraries that they then pass over, and that no tool hears of. */
bool project_file_is_library(const char *path);
/* The path from the build's folder, if it is in there. */
const char *project_file_shown(const struct build *build, const char *path);
/* Appends a text that is the same for the file in another checkout. False for a temporary file. */
bool project_file_add_portable(struct buffer *out, const struct build *build, const char *path);
