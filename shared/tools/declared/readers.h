/* readers: what the reader of each tool's files is given. A new one is a file in this folder and a
 * row in declarations.c. */
#pragma once

#include "shared/tools/declared/reading.h"
#include "shared/tools/declared/rules.h"
#include "shared/tools/tool.h"

/* One run of a scheduler. */
struct run {
    struct build *build;
    struct declared *declared;          /* the build's */
    const struct map *recorded_targets; /* by program: those that came from the journal */
    struct scheduler_facts *facts;
    struct tool_call call;
    const uint32_t *children; /* programs, in order of start; one or more */
    uint32_t child_count;
    const uint32_t *first_child, *next_sibling; /* by program; NO_PROGRAM if there is none */
    struct reading reading;                     /* its folder is where the children ran */
    struct rules rules;                         /* what the reader finds */
};

/* Each fills the rules. It returns GRAPH_DECLARED or GRAPH_PARTIAL, or GRAPH_NOT_READ if the files
 * are not of its kind. What it returns does not count if
 * the reading has a fault. */
enum graph_state ninja_read(struct run *run);
enum graph_state gnu_make_read(struct run *run);
enum graph_state cargo_read(struct run *run);

static inline const struct program *run_child(const struct run *run, uint32_t child)
{
    return &run->build->programs.items[run->children[child]];
}

/* When the program started, in the terms of files' times. */
static inline int64_t run_start_ns(const struct run *run, uint32_t program)
{
    return run->build->start_time_ns + run->build->programs.items[program].start_us * NS_PER_US;
}

/* When the process of a child ended, whatever it became by exec. */
int64_t run_end_us(const struct run *run, uint32_t program);
