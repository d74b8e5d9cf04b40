/* response_files: puts the contents of each `@FILE` in its place in a compiler's command.
 *
 * A trace holds no contents, so they are read now, and only if the file is older than the program
 * that was given it. ninja removes such files after use, so its manifest is asked for those. */
#pragma once

#include "shared/base/words.h"
#include "shared/model/build.h"

/* Limits for one command. Past either, a response file is left as its `@FILE`. */
#define RESPONSE_FILES_MAX_BYTES (16 * MIB)
#define RESPONSE_FILES_MAX_DEPTH 16

struct response_files;

struct expansion {
    struct words command; /* valid until the next expansion */
    bool has_contents;    /* of any response file */
    const char *unread;   /* the first `@FILE` that is left in the command, or NULL */
};

/* The build must outlive it. */
struct response_files *response_files_open(const struct build *build);
/* `command` is what the program was given. The program's `cwd` must be known. */
struct expansion response_files_expand(struct response_files *files, uint32_t program,
                                       struct words command);
void response_files_close(struct response_files *files);
