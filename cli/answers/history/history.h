/* history: many runs of a build, and the changes in them that lasted. It keeps a few numbers of
 * each step, and reads the builds around a change again for its name and cause. */
#pragma once

#include "cli/answers/diff/diff.h"

#define NO_POINT MAP_ABSENT

struct past_build {
    const char *path;
    const char *commit; /* or NULL */
    const char *command;
    const char *flaw; /* why it is left out of the search, as words that follow its path; or NULL */
    int64_t start_time_ns;
    uint64_t job; /* its command and project: only builds with the same one are compared */
    struct totals totals;
    enum ending ending;
    int status;
    size_t number; /* how many were added before it */
    size_t first_point, point_count;
};

/* One step in one build. */
struct history_point {
    uint64_t series;   /* see history_series_of */
    uint32_t previous; /* in its series, or NO_POINT */
    uint32_t build : 31;
    uint32_t waits : 1; /* see diff_step_waits */
    float amounts[METRIC_COUNT];
};

struct lasting_change {
    bool is_total;
    enum metric metric;
    uint64_t series;     /* of a step; the job of a total */
    uint32_t last_point; /* of a step */
    /* The two builds on each side of it. It came between the second and the third. */
    uint32_t around[4];
    int64_t before, after;          /* the medians of the two levels */
    const char *key, *name;         /* the key is NULL for a total */
    const char *cause, *cause_kind; /* NULL if the traces do not show it */
    const char *cause_words; /* interned, and the same for all changes that share the cause */
};

/* All zeros is an empty one. */
struct history {
    ARRAY(struct past_build) builds; /* in order of start, once it has been searched */
    ARRAY(struct history_point) points;
    ARRAY(struct lasting_change) changes; /* in order of time, and the largest of a build first */
    ARRAY(const char *) warnings;
    struct map job_by_sign; /* the first build that had a folder or a step, within its command */
    struct pool pool;
};

/* Fills a newly initialised build. */
typedef bool build_loader(const char *path, struct build *build);

void history_add(struct history *history, const char *path, const struct build *build);
/* Comes after the last build was added. */
void history_search(struct history *history);
/* Names the changes, finds their causes and puts them in order. It holds two builds at a time. */
void history_explain(struct history *history, build_loader *load);
void history_free(struct history *history);

uint64_t history_series_of(uint64_t job, const char *step_key);

static inline uint32_t change_last_good(const struct lasting_change *change)
{
    return change->around[1];
}

static inline uint32_t change_first(const struct lasting_change *change)
{
    return change->around[2];
}
