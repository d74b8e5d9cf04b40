/* model_support: builds made by hand, for tests. */
#pragma once

#include "shared/base/buffer.h"
#include "shared/model/build.h"

/* Adds a program whose words are separated by '~' if the command has one, and else by spaces. The
 * first is its `exe`. The pointer is valid until the next is added. */
struct program *add_program(struct build *build, uint32_t parent, int64_t start_us, int64_t end_us,
                            const char *command);
/* Adds an access to the program, whose earlier ones must be the build's latest. A path names one
 * file. Nothing happens for a NULL path. */
void add_access(struct build *build, struct program *program, enum access_kind kind,
                const char *path);
/* Replaces `out` with the program's words, joined by `separator`. */
const char *joined_argv(struct buffer *out, const struct program *program, char separator);
/* A number below `limit`, from a sequence that `state` fixes. */
uint32_t seeded_below(uint64_t *state, uint32_t limit);
/* Fills `files` with its reads, and returns how many there are. */
uint32_t program_sources(const struct build *build, const struct program *program, uint32_t *files);
