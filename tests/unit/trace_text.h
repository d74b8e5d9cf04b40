/* trace_text: traces in memory, for tests. */
#pragma once

#include "shared/base/buffer.h"
#include "shared/model/build.h"

/* Initialises and fills `build`, which the caller frees even if the trace is refused. */
bool read_text(const char *text, size_t size, struct build *build);
/* Fills an empty buffer. */
void write_text(const struct build *build, struct buffer *out);
