/* followed: this user's running builds, each with its journal held open. It changes no file. */
#pragma once

#include "cli/live/last_run.h"
#include "shared/assembly/running.h"

struct followed_build {
    char *journal;
    int fd;
    struct assembly *assembly;
    struct running running; /* named and masked; it has no programs before the root's record */
    struct last_run last_run;
    bool has_sought_last_run;
};

/* All zeros is an empty one. */
struct followed {
    ARRAY(struct followed_build *) builds; /* in the order that they were found */
};

/* Finds new builds, drops those that have ended, and takes in what the others' journals gained. */
void followed_update(struct followed *followed);
void followed_free(struct followed *followed);
