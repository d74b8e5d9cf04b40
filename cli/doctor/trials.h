/* trials: the tiny build, traced in each of the ways that a user would trace a real one. */
#pragma once

#include "shared/base/error.h"
#include "shared/model/build.h"

#include <limits.h>

enum trial_kind {
    TRIAL_LAUNCHER,
    TRIAL_AUTOMATIC,
    TRIAL_PROFILED, /* apart, so that a fault in the profilers fails no other */
    TRIAL_KINDS,
};

struct trial {
    bool traced;        /* the build succeeded, and its trace was read */
    struct error cause; /* if not */
    struct build build;
    const struct program *writer, *reader; /* NULL if the trace lacks them */
};

struct trials {
    char program[PATH_MAX];
    char scratch[PATH_MAX]; /* for journals and traces; empty if none could be made */
    char work[PATH_MAX];    /* in the current folder; empty if that cannot be written */
    struct error scratch_problem, work_problem;
    struct trial of[TRIAL_KINDS];
};

/* Call both while signals are held: see child.h. */
void trials_run(struct trials *trials);
/* Also removes the folders. */
void trials_free(struct trials *trials);
/* Where the tiny build ran. */
const char *trials_build_folder(const struct trials *trials);
