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
    const char *placed;         /* where an earlier trace of this journal went, or NULL */
    struct record_keep keep;    /* for the journal's folder */
    int64_t detail_limit_bytes; /* or 0 */
    bool damaged;
    int64_t interval_us;
    size_t process_count;
};

/* Fills a newly initialised build with one tree of programs, not yet named or masked, and with the
 * sampled counters. Any part of a journal gives a build; only a file that is no journal, or one of
 * a later format, is refused. `path` is for messages, and `progress` may be NULL. */
bool assemble_build(int fd, const char *path, const struct progress *progress, struct build *build,
                    struct journal_facts *facts, struct error *err);

/* The same in steps, to follow a journal that is still growing: open, then feed as often as needed,
 * then finish or close. In between, running.h gives what still runs. */
struct assembly;

/* `fd` and `path` stay the caller's, and must last as long as the assembly. */
struct assembly *assemble_open(int fd, const char *path);
/* Takes in the records that were added since the last call. One that is half written is left for
 * the next call. After a refusal, the assembly can only be closed. */
bool assemble_feed(struct assembly *assembly, const struct progress *progress, struct error *err);
/* Turns the assembly into the build, without a copy, and closes it. A half-written record is now
 * damage. */
void assemble_finish(struct assembly *assembly, struct build *build, struct journal_facts *facts);
void assemble_close(struct assembly *assembly);
