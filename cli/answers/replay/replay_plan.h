/* replay_plan: a build cut into the tasks that a replay schedules.
 *
 * A unit is a step or a scheduler. Its tasks are the stretches of its life in which it is not
 * waiting for the units that it started. Most steps are one task. */
#pragma once

#include "cli/answers/replay/replay_doubts.h"
#include "shared/graph/graph.h"

#define NO_UNIT UINT32_MAX

enum {
    FREE_SLOTS = 0, /* those of what runs under no scheduler with a number of jobs */
    MAX_NESTING = 64,
    MAX_CODES = 64,
};

/* The job slots of a scheduler, and of those under it that share its jobserver. */
struct slots {
    uint32_t count;     /* may be JOBS_UNLIMITED */
    uint32_t scheduler; /* its program */
    bool follow_jobs;   /* the replay's number of jobs replaces `count` */
};

struct unit {
    int64_t start_us, end_us;
    int64_t cpu_us, cpu_wait_us;
    int64_t busy_us; /* the recorded length of its tasks, and of its dispatching */
    uint32_t program;
    uint32_t parent; /* or NO_UNIT */
    uint32_t first_task, task_count;
    /* Indexes in the plan's `slots`. If they differ, it keeps its slot while its children run. */
    uint32_t slots, child_slots;
    uint32_t pool;     /* among the build's declared pools, or NO_JOB_POOL */
    bool works;        /* it is a step that does more than wait for a scheduler */
    bool takes_jobs;   /* it runs as many children at once as -j allows */
    bool makes_passes; /* it is make, which comes back to a skipped target only after the rest */
    bool next_line;    /* of a recipe, which keeps its job slot */
    bool background;   /* a script ran it beside an earlier child, which takes no job slot */
};

struct child {
    uint32_t parent, unit;
    int64_t start_us;
};

/* The memory of a unit. The code of a program counts once, however many units run it. */
struct held {
    int64_t data_bytes;
    uint64_t code; /* a bit for each of the plan's `code_bytes` */
};

/* A part of a task in which its unit's memory stays the same. */
struct segment {
    int64_t length_us; /* as recorded */
    struct held held;
};

struct task {
    int64_t start_us, end_us; /* as recorded */
    int64_t dispatch_us;      /* how long the unit's parent took to start it */
    size_t first_segment, segment_count;
    uint32_t unit;
    uint32_t rank;                     /* in the recorded order of starts */
    uint32_t turn;                     /* of those that are ready, the lowest starts first */
    uint32_t waits_for, guessed_waits; /* the links that lead to it */
};

struct link {
    uint32_t from, to; /* tasks; the first has the lower rank, so there is no cycle */
    bool is_guess;     /* only a cautious replay obeys it */
};

/* The longest unit whose dependencies had to be guessed. */
struct suspect {
    enum gap gap;
    uint32_t program;
    int64_t wall_us;
};

struct plan {
    ARRAY(struct unit) units; /* step i is unit i */
    size_t step_count;
    uint32_t *unit_of_program;
    ARRAY(struct task) tasks; /* each unit's lie together, in order of time */
    ARRAY(struct link) links; /* in order of `from` */
    size_t *first_link;       /* by task, and one more */
    ARRAY(struct segment) segments;
    int64_t code_bytes[MAX_CODES]; /* of the programs that have the most */
    ARRAY(struct slots) slots;
    struct suspect suspect;
    uint32_t main_scheduler; /* the program whose -j a replay changes, or NO_PROGRAM */
    uint32_t recorded_jobs;
    uint32_t most_at_once; /* job slots that were seen in use */
    bool has_memory;
};

/* Fills all but the segments. */
void plan_make(const struct graph *graph, struct plan *plan);
void plan_free(struct plan *plan);
uint32_t unit_last_task(const struct unit *unit);

/* The stages of plan_make that have files of their own, in order. */
void plan_add_slots(const struct graph *graph, struct plan *plan);
void plan_add_turns(const struct graph *graph, struct plan *plan);
/* `children` are in order of parent, and then of start. */
void plan_add_guesses(const struct graph *graph, const struct child *children, size_t count,
                      struct plan *plan);
/* A link that leads back in time is left out. */
void plan_add_link(struct plan *plan, struct link link);

/* Gives every task one segment or more. */
void plan_add_memory(const struct build *build, struct plan *plan);
