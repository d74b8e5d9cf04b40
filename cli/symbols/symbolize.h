/* symbolize: gives a profile's frames their functions, files and lines, from the binaries on disk.
 */
#pragma once

#include "shared/base/error.h"
#include "shared/model/build.h"

struct symbolize_options {
    const char *binary_path; /* "DIR:DIR" to search before PERFETTO_BINARY_PATH, or NULL */
    bool allow_network;      /* debuginfod */
};

struct symbolize_result {
    bool changed;
    size_t named_frames, frames;
    /* One for each binary that is missing, stripped, replaced or corrupt. The build's pool owns the
     * texts; free the array. */
    ARRAY(const char *) warnings;
};

/* Leaves modules that are already symbolized alone, and shows progress on a terminal. False only if
 * it could not work at all. */
bool symbolize_build(struct build *build, const struct symbolize_options *options,
                     struct symbolize_result *result, struct error *err);

/* For a command that shows the stacks. Addresses alone are still of use, so a failure only adds a
 * warning to the build, as do up to `most_warnings` binaries that lack names. */
void symbolize_to_show(struct build *build, const char *binary_path, size_t most_warnings);
/* Demangles the functions of compilers' time traces, if the library for it is there. */
void symbolize_timings(struct build *build);
