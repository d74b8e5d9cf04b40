/* runs: the paths that each hold one run of a build, among those that a user named. */
#pragma once

#include "shared/base/error.h"
#include "shared/base/pool.h"

/* All zeros is an empty one. */
struct runs {
    ARRAY(const char *) paths;
    struct pool pool;
};

/* Of several paths each is a run. One folder alone holds runs: its traces, and its folders that
 * have any. With no path, those of PROCTRACE_DIR are taken. */
bool runs_find(struct runs *runs, char *const *paths, size_t count, struct error *err);
/* If `path` is a folder with no trace of its own, adds its folders that have any. False if none. */
bool runs_add_nested(struct runs *runs, const char *path);
void runs_free(struct runs *runs);
