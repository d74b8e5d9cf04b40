/* writer: the library that turns the journal into a trace inside the root.
 *
 * It is loaded only when the build is over. Were Jansson and zlib loaded earlier, a root that
 * brings its own copy of either would be given ours. */
#pragma once

#include <stdbool.h>

#define WRITER_LIBRARY "writer.so" /* beside the sampler */
#define WRITER_SYMBOL "proctrace_write"

/* `fd` is the open journal. A failure goes to the log, and leaves the journal for recovery. */
typedef void writer_call(const char *journal, int fd, bool keep_journal);
