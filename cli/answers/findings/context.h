/* context: what the families of findings share while they examine one build.
 * docs/findings.md gives every threshold. */
#pragma once

#include "cli/answers/findings/finding.h"
#include "cli/answers/replay/replay.h"
#include "shared/base/units.h"
#include "shared/graph/occupancy.h"
#include "shared/tools/advice.h"

enum {
    MOST_OF_A_KIND = 3,
};

/* Less than this is not worth a reader's time, whatever its share of the build. */
#define NOTICEABLE_US (250 * US_PER_MS)

struct finding_context {
    const struct build *build;
    const struct steps *steps;
    const struct graph *graph;
    struct findings *findings;
    struct occupancy occupancy;
    int64_t cpu_us;  /* of every program */
    int64_t work_us; /* the sum of the steps' times */
    /* What percentages are of: the build's time, or in a merged build that of all the invocations
     * on this one's host. */
    int64_t whole_us;
    bool shares_host; /* other invocations ran beside it, so its cores were not all its own */
    bool failed;
    struct stop_request stop; /* the one that ended it, if any; its steps are then not to blame */
    /* By program: the outermost configure script or the like that it is part of, or NO_PROGRAM. */
    uint32_t *configurer;
    bool *explained; /* by step: a finding accounts for it */
    bool out_of_memory, too_few_jobs, repeats_commands;
    uint32_t late_step; /* the one that should start first, or NO_STEP */
    int64_t late_gain_us;
    bool late_gain_is_unsure;
    struct replay *replay; /* NULL until one is needed */
    int64_t replayed_us;   /* the replay of the build as it was */
};

void context_open(struct finding_context *context, const struct graph *graph,
                  struct findings *findings);
void context_close(struct finding_context *context);

/* Adds a finding with its message, and marks its step as explained. The caller adds the advice. */
struct finding *context_add(struct finding_context *context, const char *kind, uint32_t step,
                            int64_t saving_us, const char *format, ...) PRINTF_LIKE(5, 6);
/* Says which program the last finding is about, where it has no step. */
void context_point_at(struct finding_context *context, const struct program *program);
/* Whether that time is noticeable, and at least that percentage of the build. */
bool context_matters(const struct finding_context *context, int64_t us, int percent);
double context_percent(const struct finding_context *context, int64_t us);
/* The step's name, or the program's if it is in none. */
const char *context_name(const struct finding_context *context, uint32_t program);
/* Goes by the tool that did most of the step's work. `step` may be NO_STEP. */
const char *context_advice(const struct finding_context *context, uint32_t step,
                           enum advice_goal goal);

struct replay_options context_as_recorded(struct finding_context *context);
/* The build's wall time that a changed replay saves. */
int64_t context_gain_us(struct finding_context *context, struct prediction changed);
/* Whether a saving that comes from the replay with those options cannot be trusted. */
bool context_doubts(struct finding_context *context, const struct replay_options *options);

/* What `us` of the step's time is of the build's, given the steps that ran beside it. */
int64_t step_weigh_us(const struct step *step, int64_t us);

/* The families. */
void find_oom_kill(struct finding_context *context);
void find_failed_steps(struct finding_context *context);
/* After find_failed_steps, whose findings it may explain. */
void find_races(struct finding_context *context);
/* Only if nothing else explains why the build ended. */
void find_cancellation(struct finding_context *context);
void find_stalled_steps(struct finding_context *context);
void find_machine_trouble(struct finding_context *context);
void find_never_up_to_date(struct finding_context *context);
void find_repeated_commands(struct finding_context *context);
void find_sources_compiled_twice(struct finding_context *context);
void find_headers_to_precompile(struct finding_context *context);
void find_idle_cores(struct finding_context *context);
void find_late_steps(struct finding_context *context);
void find_serial_phases(struct finding_context *context);
/* `alone_us` is each step's time with no other beside it. Returns how many findings it added. */
int find_serial_sub_builds(struct finding_context *context, const int64_t *alone_us);
void find_scheduler_overhead(struct finding_context *context);
