/* output: puts a trace file in place, whole or not at all. */
#pragma once

#include "shared/base/buffer.h"
#include "shared/base/error.h"
#include "shared/base/progress.h"
#include "shared/journal/record.h"
#include "shared/model/build.h"

/* Whether a trace could be written there now. Leaves nothing behind. */
bool output_check(const char *path, struct error *err);
/* Writes the trace as `path`, or as `placement` says if that exists, and gives the name that it
 * took. A name that ends in ".gz" is compressed. A device or a pipe is written to as it is. */
bool output_write(const struct build *build, const char *path, enum placement placement,
                  const struct progress *progress, struct buffer *placed, struct error *err);
