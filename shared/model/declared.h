/* declared: what the build's schedulers were told, by their options, variables and own files.
 *
 * The targets of all schedulers form one graph. A target that ran has a program. One that has none,
 * such as a phony target or one that was up to date, is a junction: it only passes on what it
 * needs. So when N steps wait for M others through a junction, that takes N + M needs. */
#pragma once

#include "shared/base/pool.h"
#include "shared/model/program.h"

#define JOBS_UNLIMITED UINT32_MAX
#define NO_JOB_POOL UINT32_MAX
#define NO_TARGET UINT32_MAX

/* Traces hold these as words. */
enum jobs_source {
    JOBS_UNKNOWN,
    JOBS_FROM_OPTION,
    JOBS_FROM_VARIABLE,
    JOBS_FROM_JOBSERVER, /* it shares the slots of a scheduler above it, or outside the build */
    JOBS_FROM_FILE,      /* a Makefile or a file of settings */
    JOBS_BY_DEFAULT,
    JOBS_SOURCE_COUNT,
};

struct job_limit {
    uint32_t count; /* may be JOBS_UNLIMITED; 0 if unknown */
    enum jobs_source source;
    const char *variable; /* its name, for JOBS_FROM_VARIABLE; else NULL */
};

/* Whether the targets hold all that a scheduler's children waited for, or why not. */
enum graph_state {
    GRAPH_NOT_READ, /* we cannot read this tool's files, or it ran too little to need them */
    GRAPH_DECLARED,
    GRAPH_PARTIAL, /* its targets are right, but some of its children have none */
    GRAPH_TOO_COSTLY,
    GRAPH_CHANGED, /* its files are gone, or are no longer as it read them */
    GRAPH_UNREADABLE,
    GRAPH_STATE_COUNT,
};

struct scheduler_facts {
    uint32_t program;
    uint32_t cores; /* in its affinity mask; 0 if unknown */
    struct job_limit jobs;
    enum graph_state graph;
    bool limits_load; /* a variable told it to leave job slots idle while the load is high */
};

/* At most `depth` of the targets in it run at once, whatever the number of jobs. */
struct job_pool {
    const char *name;
    uint32_t depth; /* at least 1 */
};

struct target {
    uint32_t program; /* the scheduler's child that made it; NO_PROGRAM for a junction */
    uint32_t pool;    /* an index in `pools`, or NO_JOB_POOL */
    const char *name; /* the build tool's word for it, such as its first output; or NULL */
    uint32_t first_need, need_count; /* in `needs` */
};

#define JUNCTION ((struct target){NO_PROGRAM, .pool = NO_JOB_POOL})

struct declared {
    ARRAY(struct scheduler_facts) schedulers; /* in order of program; not every scheduler has one */
    ARRAY(struct job_pool) pools;
    ARRAY(struct target) targets;
    ARRAY(uint32_t) needs; /* targets, each earlier than the one that needs it */
};

/* NULL if nothing is known of it. */
const struct scheduler_facts *declared_find_scheduler(const struct declared *declared,
                                                      uint32_t program);
/* Returns its index. Its needs are added next, before any other target. */
uint32_t declared_add_target(struct declared *declared, struct target target);
void declared_add_need(struct declared *declared, uint32_t target);
/* Gives what was program i's to `places[i]`. If that is NO_PROGRAM, a scheduler is dropped and a
 * target becomes a junction. */
void declared_move_programs(struct declared *declared, const uint32_t *places);
/* Adds what `part` says of the programs that have a place, with its texts copied into `pool`. */
void declared_append(struct declared *declared, const struct declared *part, const uint32_t *places,
                     struct pool *pool);
/* For what declared_append made, in which each junction needs something. */
void declared_sort_by_invocation(struct declared *declared, const struct program *programs,
                                 struct pool *pool);
void declared_free(struct declared *declared);

/* The words for them in JSON, such as "jobserver" and "too_costly". */
const char *jobs_source_name(enum jobs_source source);
const char *graph_state_name(enum graph_state state);
