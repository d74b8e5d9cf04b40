/* assemble: puts a journal's records together into the build model. */
#pragma once

#include "shared/base/error.h"
#include "shared/base/progress.h"
#include "shared/journal/record.h"
#include "shared/model/build.h"

/* What a journal says about itself. The build's pool owns the texts. */
struct journal_facts {
    const char *output; /* NULL if the trace goes beside the journal */
    enum placement placement;
    const char *placed; /* where an earlier trace of this journal went, or NULL */
    bool prune;
    bool damaged;
    int64_t interval_us;
    size_t process_count;
};

/* Fills a newly initialised build with one tree of programs, not yet named or masked, and with the
 * sampled counters. Any part of a journal gives a build; only a file that is no journal, or one of
 * a later format, is refused. `path` is for messages, and `progress` may be NULL. */
bool assemble_build(int fd, const char *path, const struct progress *progress, struct build *build,
                    struct journal_facts *facts, struct error *err);
