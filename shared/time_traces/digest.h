/* digest: sums up the events of a time trace as the timings of its program. */
#pragma once

#include "shared/model/program.h"
#include "shared/time_traces/time_trace.h"

/* What the digests of one build share. Set `most_of_a_kind`, and zero the rest. */
struct digester {
    size_t most_of_a_kind; /* for one program */
    struct map real_by_spelling;
    struct pool pool; /* has the digests and their names */
};

/* `start_us` is when the trace began, since the program's start. Spans are made only if it
 * `has_room` for them on its lane. */
struct timings *digest_make(struct digester *digester, const struct time_trace *trace,
                            const struct program *program, int64_t start_us, bool has_room);
void digester_free(struct digester *digester);
