/* replay_single: the replay of one invocation. The functions are as in replay.h. */
#pragma once

#include "cli/answers/replay/replay_plan.h"

struct replay_options {
    uint32_t jobs;
    double cores;
    /* Each may be NULL. They ask what one change to the build would gain. */
    const int64_t *saved_us; /* by step: how much less work it has, up to all of it */
    const bool *urgent;      /* by step: it starts as soon as it is ready, before any other */
    bool keeps_cores;        /* in a merged build, each host has the cores that it had */
    bool ignores_jobs;       /* of the recorded ones: no tool in the build takes a job count */
    /* These two are for checking a replay. */
    bool is_cautious; /* steps whose dependencies are unknown keep their order */
    bool keeps_times; /* each step takes as long as it did, with its waits for a core */
};

struct prediction {
    uint32_t jobs;
    int64_t wall_us;
    int64_t peak_memory_bytes; /* or UNMEASURED */
    double cores;
};

struct replay_single {
    const struct graph *graph;
    struct plan plan;
    struct pace *paces; /* by unit */
    struct replay_options recorded;
};

struct replay_single *replay_single_prepare(const struct graph *graph);
struct replay_options replay_single_as_recorded(const struct replay_single *replay);
struct prediction replay_single_run(const struct replay_single *replay,
                                    const struct replay_options *options);
/* Takes NULL too. */
void replay_single_free(struct replay_single *replay);
