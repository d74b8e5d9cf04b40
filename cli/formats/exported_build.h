/* exported_build: a build's steps and programs, with the invocation that each belongs to and all
 * else that a record needs to stand alone in another system. */
#pragma once

#include "shared/graph/graph.h"

/* One recorded command. A merged trace has several, and any other has one. */
struct exported_invocation {
    const struct build *own; /* for its host, metadata and ending */
    uint64_t id;             /* the same whether or not it was merged */
    const char *shown_id;
    int64_t start_us, end_us;
    int64_t cpu_us;
    size_t step_count;
    uint32_t root; /* NO_PROGRAM for a trace of counters alone */
};

struct exported_step {
    const char *tool;    /* of the program that it is named for: "cc1" */
    const char *own_key; /* the one that it has in its invocation alone */
    int64_t cpu_us;      /* UNMEASURED if that of all its programs is */
    int64_t gain_us;     /* UNMEASURED unless it is on the critical path */
};

struct exported_build {
    const struct build *build;
    struct graph graph;
    struct exported_invocation overall;      /* the trace as one invocation, without a root */
    struct exported_invocation *invocations; /* as the build's parts, or the build alone */
    size_t invocation_count;
    uint32_t *next_in_invocation; /* by program: from an invocation's root on, until NO_PROGRAM */
    struct exported_step *steps;
    struct pool pool;
};

/* The build must outlive it. */
void exported_build_make(const struct build *build, struct exported_build *exported);
void exported_build_free(struct exported_build *exported);

/* "exit", "signal", "exec", "unfinished" or "unknown" */
const char *ending_word(enum ending ending);
