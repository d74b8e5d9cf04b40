/* causes: why the steps of a build ran. Only root causes are kept: a link that ran because a
 * compile did counts for the compile's cause. docs/rebuilds.md has the rules. */
#pragma once

#include "cli/answers/rebuild/command_change.h"

enum reason {
    REASON_NEWER_INPUT,
    REASON_REWRITTEN_INPUT, /* during the build, by no step or by one that first compared it */
    REASON_NEW_COMMAND,
    REASON_MISSING_OUTPUT,
    REASON_FIRST_BUILD, /* very many outputs were missing */
    REASON_UNKNOWN,
    /* With these, the next build will run the same steps again. */
    REASON_UNMADE_OUTPUT, /* a rule never writes its output */
    REASON_OUTPUT_STAYS_OLD,
    REASON_FORCED,         /* a rule needs a file that nothing makes */
    REASON_ALWAYS_WRITTEN, /* outside any rule, or by a step that it causes */
    REASON_FUTURE_INPUT,
};

struct cause {
    enum reason reason;
    uint32_t file;         /* what it is about; NO_FILE for REASON_UNKNOWN */
    uint32_t other_file;   /* the input of REASON_OUTPUT_STAYS_OLD and of REASON_FORCED */
    const char *change;    /* the words of REASON_NEW_COMMAND */
    ARRAY(uint32_t) roots; /* the recipes that it made run without another between */
    uint32_t root_step_count, step_count; /* the second has those downstream too */
    int64_t cpu_us;
    bool is_meant; /* it is a goal, such as `install`, that is there to run each time */
};

struct causes {
    const struct build *build;
    struct recipes recipes;
    ARRAY(struct cause) list; /* the costliest first */
    /* Of the steps that have a cause. The rest make nothing, and run on every build. */
    uint32_t step_count;
    int64_t cpu_us;
    bool has_earlier;
    struct pool pool;
    /* What causes_follow found last: recipes, and by recipe the feed that led to it or NO_FEED. */
    ARRAY(uint32_t) reached;
    uint32_t *feed_into;
    bool *is_reached;
};

/* The graph must outlive them. It needs keys if there is an `earlier` build, which may be NULL. */
void causes_find(const struct graph *graph, const struct earlier_build *earlier,
                 struct causes *causes);
/* The same, but it finds none in a build that made files and replaced none, which saves much time.
 */
void causes_find_if_rebuilt(const struct graph *graph, struct causes *causes);
/* Finds every recipe that ran for the cause. */
void causes_follow(struct causes *causes, const struct cause *cause);
bool cause_recurs(const struct cause *cause);
void causes_free(struct causes *causes);
