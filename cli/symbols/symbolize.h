/* symbolize: gives a profile's frames their functions, files and lines, from the binaries on disk.
 */
#pragma once

#include "shared/base/error.h"
#include "shared/base/progress.h"
#include "shared/model/build.h"

struct symbolize_options {
    const char *binary_path;         /* "DIR:DIR" to search before PERFETTO_BINARY_PATH, or NULL */
    bool allow_network;              /* debuginfod */
    const struct progress *progress; /* may be NULL */
};

struct symbolize_result {
    bool changed;
    size_t named_frames, frames;
    /* One for each binary that is missing, stripped, replaced or corrupt. The build's pool owns the
     * texts; free the array. */
    ARRAY(const char *) warnings;
};

/* Leaves modules that are already symbolized alone. False only if it could not work at all. */
bool symbolize_build(struct build *build, const struct symbolize_options *options,
                     struct symbolize_result *result, struct error *err);
