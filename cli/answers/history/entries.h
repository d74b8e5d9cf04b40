/* entries: the lasting changes as people read them. Those that came with one build, for one cause
 * and in one direction, make one entry. */
#pragma once

#include "cli/answers/history/history.h"

enum {
    MOST_NAMED_STEPS = 3,
    SHORT_COMMIT = 12,
};

struct history_entry {
    /* Its totals, and then its largest changes of steps. The first leads the entry. */
    const struct lasting_change *named[METRIC_COUNT + MOST_NAMED_STEPS];
    size_t named_count;
    size_t change_count;
};

struct history_entries {
    struct history_entry *items; /* in order of time; the caller frees them */
    size_t count, capacity;
};

/* At most `limit`. The newest builds come first, and within one the totals and the largest. */
struct history_entries history_entries_choose(const struct history *history, size_t limit);
void history_entry_describe(struct buffer *out, const struct history *history,
                            const struct history_entry *entry);
/* Its commit, or else the name of its trace. */
void past_build_add_identity(struct buffer *out, const struct past_build *build);
/* What changed, such as "cc1 a.c: CPU time". */
void change_add_subject(struct buffer *out, const struct lasting_change *change);
