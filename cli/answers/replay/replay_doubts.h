/* replay_doubts: why a prediction cannot be trusted. */
#pragma once

#include "shared/base/pool.h"

/* Why the trace may lack a unit's dependencies. */
enum gap {
    GAP_NONE,
    GAP_ONE_JOB,            /* all ran in order, and no file ties this one to another */
    GAP_UNSEEN_PROGRAM,     /* such as a static one */
    GAP_UNREAD_BUILD_FILES, /* its scheduler's were skipped */
};

/* All zeros is no doubt. */
struct doubts {
    bool lacks_files;
    /* The replay at the recorded settings took `replayed_us`, which is not `recorded_us`. */
    bool misses;
    bool waited_for_cores; /* and that is why */
    int64_t replayed_us, recorded_us;
    /* A step that had one job slot, and would have used more; or NULL. It lasts as `example` does.
     */
    const char *held_back;
    /* If what ran in order had to, the build takes `cautious_us` and not `predicted_us`. */
    enum gap gap;
    const char *example; /* the name of a step with that gap; it lasts as long as the replay */
    uint32_t jobs;
    int64_t predicted_us, cautious_us;
};

enum {
    MAX_DOUBT_TEXTS = 4
};

bool doubts_any(const struct doubts *doubts);
/* Keeps what `doubts` has, and adds the other kinds that `more` has. */
void doubts_add(struct doubts *doubts, const struct doubts *more);
/* Says each in a few sentences, with the recording that would settle it. Returns how many. */
size_t doubts_explain(const struct doubts *doubts, struct pool *pool,
                      const char *texts[MAX_DOUBT_TEXTS]);
