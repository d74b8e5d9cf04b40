/* writer: turns the build model into a trace file. docs/trace-format.md describes the result. */
#pragma once

#include "shared/base/error.h"
#include "shared/base/progress.h"
#include "shared/model/build.h"

/* Writes the whole trace to `fd`, which stays open, compressed if `gzip`. `path` is for messages.
 * Memory use beyond the model is a few bytes a program. `progress` may be NULL. */
bool trace_write(const struct build *build, int fd, const char *path, bool gzip,
                 const struct progress *progress, struct error *err);
