/* inference: what the parts of graph_infer share. It visits the steps and schedulers in order of
 * start, and each part adds what the one at hand had to wait for. */
#pragma once

#include "shared/analysis/graph.h"

struct edge_list {
    ARRAY(struct edge) list;
};

struct step_state {
    int64_t head_us;    /* the longest chain up to its start */
    uint32_t last_edge; /* one past the latest edge from it, or 0 */
    bool is_covered;    /* a later step of its scheduler or script waits for all of it */
};

struct inference {
    const struct build *build;
    const struct program *programs;
    uint32_t program_count;
    const struct steps *steps;
    struct step_state *states;
};

/* Who wrote each file. All zeros is an empty one. */
struct writers {
    struct map latest; /* by path and invocation: one path on two hosts is two files */
    ARRAY(struct writer_record) records;
    struct map first_pipelined_reader; /* by step */
};

struct writer_record {
    uint32_t program;
    uint32_t earlier; /* the record before it for the same path, or MAP_ABSENT */
};

/* The order that scripts and nested schedulers impose. */
struct order;

/* Adds an edge for each input of the program, and then notes its outputs. */
void writers_visit(struct writers *writers, const struct inference *inference,
                   const struct order *order, uint32_t program, struct edge_list *edges);
void writers_free(struct writers *writers);

struct order *order_open(const struct inference *inference);
/* `inputs` are the edges for the files that it read. Its steps will wait for them. */
void order_add_scheduler(struct order *order, uint32_t program, const struct edge_list *inputs);
/* Adds to `edges`, which already has those for the step's files. */
void order_add_step(struct order *order, uint32_t step, struct edge_list *edges);
/* The latest step so far that the scheduler started itself; or NO_STEP. */
uint32_t order_last_step(const struct order *order, uint32_t scheduler);
void order_close(struct order *order);

/* The job slots of a parallel make. A unit is a step or a scheduler, and goes by its first program.
 */
struct slots;

/* The unit whose end let another start. */
struct release {
    uint32_t unit;   /* or NO_PROGRAM */
    bool is_barrier; /* all that its make starts from now on had to wait for it */
};

struct slots *slots_open(const struct inference *inference);
/* Notes a unit's start. `owner` is the unit that started it, or NO_PROGRAM. */
struct release slots_take(struct slots *slots, uint32_t unit, uint32_t owner, int64_t end_us);
void slots_close(struct slots *slots);

/* For each step, the line before it in its make recipe, or NO_STEP. `next_in_step` chains the
 * programs of each step. Release with free(). */
uint32_t *recipes_find(const struct inference *inference, const uint32_t *next_in_step);
