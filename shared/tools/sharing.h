/* sharing: which files and programs are meant to be shared by steps that run side by side, and so
 * make no race. */
#pragma once

#include "shared/tools/tool.h"

enum sharing {
    SHARING_UNKNOWN,
    SHARING_NEVER,  /* a source, an object or a library, wherever it lies */
    SHARING_LIKELY, /* its name or folder speaks of a log, a lock or a cache */
    SHARING_ALWAYS, /* a log, a lock, a dependency file or a tool's own state */
};

/* The folders that the path has in common with `root`, the build's folder, say nothing. */
enum sharing sharing_of_path(const char *path, const char *root);
/* Whether it reads whatever is there and needs none of it, as git and a scan for headers do. */
bool sharing_only_looks(const struct program *program);
/* Whether it sets a file's time and leaves its contents. */
bool sharing_only_touches(const struct program *program);
bool sharing_takes_lock(const struct program *program);
/* The same for two runs of a scheduler that may be asked for the same targets. */
uint64_t sharing_scheduler_key(const struct program *scheduler);
