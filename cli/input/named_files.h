/* named_files: finds the files of a build that the user means. */
#pragma once

#include "shared/base/error.h"
#include "shared/model/build.h"

/* Sets `is_named`, which is by file, and how many it set. The name is tried as a path from here, as
 * another way to the same file, as a path from the build's folder, and as the end of a single path.
 * It is an error if it ends several, or if it matches none and is not on the disk either. */
bool named_files_find(const struct build *build, const char *name, bool *is_named, size_t *count,
                      struct error *err);
