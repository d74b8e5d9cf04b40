/* portable: paths and commands without what differs from run to run and from checkout to checkout.
 * A part that was dropped is shown as '*'. */
#pragma once

#include "shared/base/buffer.h"
#include "shared/model/build.h"

/* Where a piece of text came from. */
struct origin {
    const char *build_folder; /* without a final slash; NULL if unknown */
    int32_t pids[3];          /* that a script may have put in a name */
    /* Keeps the folders of a path that leaves the build folder. Such text is not portable, but it
     * sorts alike in every checkout. */
    bool keeps_folders;
};

/* What follows the build folder and its slash; NULL if the path is not in it. */
const char *portable_inside(const struct origin *origin, const char *path);
/* The length of what comes before the random letters of a name such as cmTC_fe7df; else 0. */
size_t portable_random_prefix(const char *name, size_t length);
/* Appends an absolute path: relative to the build folder, or else its last part. Returns false if
 * it names a temporary file. */
bool portable_add_path(struct buffer *out, const struct origin *origin, const char *path);
/* Appends the words, less those that set the number of jobs or of a progress message. */
void portable_add_command(struct buffer *out, const struct origin *origin,
                          const struct program *program);
