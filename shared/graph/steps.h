/* steps: the pieces of work of a build.
 *
 * A scheduler hands out work; where there is none, the root does. A step is a scheduler's child
 * with its descendants, less any nested scheduler and its steps. A unit is a step or a
 * scheduler, and its parent is the unit that started it. A driver, such as Maven, is a scheduler
 * that also does work itself. It is a step, and so are its children. */
#pragma once

#include "shared/model/build.h"

#define NO_STEP UINT32_MAX

enum role {
    ROLE_PART, /* of a step, as are its children */
    /* These three are in no step. */
    ROLE_SCHEDULER,
    ROLE_SCRIPT, /* the shell that runs a package's script for a scheduler such as npm */
    ROLE_SERVER, /* of a compiler cache; its jobs are parts of its clients' steps */
    /* These two are in a driver's step. */
    ROLE_LAUNCHER, /* a script, whose children are in that step too */
    ROLE_DRIVER,
};

static inline bool role_drives(enum role role)
{
    return role == ROLE_LAUNCHER || role == ROLE_DRIVER;
}

struct step {
    const char *name;       /* for its work, not for `sh -c` or ccache */
    const char *plain_name; /* without what tells it from other steps of this build */
    /* Its name and key, less its package or folder, if its command or scheduler gives them. NULL if
     * it goes by its longest program and its output. */
    const char *title;
    uint32_t first;   /* its first program, whose id is the step's */
    uint32_t command; /* the same, or the first past a sandbox or the like */
    uint32_t main;    /* the program that took longest, which it is named for without a title */
    /* The program that started it, or had a server do so; NO_PROGRAM if it is a root. */
    uint32_t scheduler;
    uint8_t ending; /* enum ending, of the last program in its first process */
    uint8_t status;
    /* It mostly waits for a nested scheduler, like `sh -c 'cd lib && make'`. That wait is not work:
     * it takes no job slot, and counts for no weighted time. */
    bool wraps_scheduler;
    bool drives; /* it is a driver, whose child steps count as nested in it */
    bool title_needs_folder;
    bool is_worker;           /* its command says nothing but the names of temporary files */
    bool writes;              /* any file but a cache */
    int64_t start_us, end_us; /* of its first process, which is all that a scheduler waits for */
    int64_t nested_us;        /* the part of that time in which a nested scheduler ran */
    int64_t cpu_us;
    int64_t cpu_wait_us;   /* how much longer it took for want of a core */
    int64_t max_rss_bytes; /* of its largest program; or UNMEASURED */
    int64_t weighted_us;   /* the integral of 1 / (steps at work) over its time */
};

/* A time in which a driver ran none of its children. */
struct own_span {
    int64_t start_us, end_us;
    uint32_t step;
};

struct steps {
    struct step *items; /* in order of start */
    size_t count;
    uint32_t *of_program;      /* each program's step, or NO_STEP */
    uint32_t *next_program;    /* by program: the next to start in its step, or NO_PROGRAM */
    uint32_t *last_in_process; /* by program: the one that its process ended as, after any exec */
    uint8_t *roles;            /* by program: enum role */
    ARRAY(struct own_span) own_spans; /* in order of start */
    struct pool pool;
};

int64_t step_wall_us(const struct step *step);
/* Whether it uses the CPU for at least half of the time that is its own to spend. */
bool step_computes(const struct step *step);
/* Its time without nested schedulers. A step that computes also loses its wait for a core, but one
 * that mostly sleeps keeps its wall time. */
int64_t step_work_us(const struct step *step);

/* The program that started a unit, which goes by its first program; NO_PROGRAM for a root. */
uint32_t steps_starter(const struct build *build, const struct steps *steps, uint32_t unit);
/* Whether a program that is in a step waits for each unit that it starts before the next. */
bool steps_starts_in_sequence(const struct build *build, const struct steps *steps,
                              uint32_t program);

/* The steps point into the build, which must outlive them. */
void steps_find(const struct build *build, struct steps *steps);
void steps_free(struct steps *steps);
