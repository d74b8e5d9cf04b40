/* The steps that made the build fail, as opposed to the many whose failure is expected. */
#include "cli/answers/findings/context.h"
#include "cli/answers/findings/oom_evidence.h"
#include "shared/base/stop_signals.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* A scheduler may start one more step before it learns of a failure. */
#define SLOWEST_REACTION_US (100 * US_PER_MS)
/* clang reruns its preprocessor after a crash, for a bug report. */
#define SLOWEST_CLEAN_UP_US (5 * US_PER_S)

struct scheduler {
    int64_t last_start_us; /* of its steps */
    bool forgiven;         /* it, or a scheduler above it, succeeded */
};

static bool is_failure(enum ending ending, int status)
{
    int signal = ending_signal(ending, status);

    if (signal_asks_to_stop(signal) || signal == SIGPIPE)
        return false;
    return ending == ENDING_SIGNAL || (ending == ENDING_EXIT && status != 0);
}

/* By program. */
static struct scheduler *study_schedulers(const struct finding_context *context)
{
    const struct build *build = context->build;
    struct scheduler *schedulers = mem_alloc(build->programs.count, sizeof *schedulers);

    for (uint32_t i = 0; i < build->programs.count; i++) {
        const struct program *program = &build->programs.items[i];

        schedulers[i].forgiven = (program->parent < i && schedulers[program->parent].forgiven) ||
                                 (context->steps->roles[i] != ROLE_PART &&
                                  program->ending == ENDING_EXIT && program->status == 0);
    }
    for (size_t i = 0; i < context->steps->count; i++) {
        const struct step *step = &context->steps->items[i];

        if (step->scheduler != NO_PROGRAM)
            schedulers[step->scheduler].last_start_us = step->start_us;
    }
    return schedulers;
}

/* `strictly` asks that the scheduler started nothing more, which is the surest sign. */
static bool stopped_the_build(const struct finding_context *context,
                              const struct scheduler *schedulers, const struct step *step,
                              bool strictly)
{
    if (step->wraps_scheduler || !is_failure(step->ending, step->status) ||
        context->configurer[step->first] != NO_PROGRAM)
        return false;
    if (step->scheduler == NO_PROGRAM)
        return true;
    if (schedulers[step->scheduler].forgiven)
        return false;

    const struct program *scheduler = &context->build->programs.items[step->scheduler];
    struct tool_call call = tool_of_program(scheduler);
    int64_t went_on_us = schedulers[step->scheduler].last_start_us - step->end_us;

    if (went_on_us < 0)
        return true;
    if (tool_keeps_going(&call))
        return true;
    if (strictly)
        return false;
    /* A script may clean up, and then exit as its command did. */
    return tool_has(&call, TOOL_SCHEDULES)
               ? went_on_us < SLOWEST_REACTION_US
               : step->ending == ENDING_EXIT && step->status == scheduler->status;
}

/* A test may crash a helper on purpose, and fail for another reason later. */
static bool ended_its_step(const struct finding_context *context, const struct step *step,
                           const struct program *crash)
{
    const struct program *programs = context->build->programs.items;

    if (step->end_us - crash->end_us > MAX_OF(SLOWEST_CLEAN_UP_US, step_wall_us(step) / 10))
        return false;
    for (uint32_t i = crash->parent; i != NO_PROGRAM && i >= step->first; i = programs[i].parent)
        if (programs[i].ending == ENDING_EXIT && programs[i].status == 0)
            return false;
    return true;
}

/* A compiler driver turns its child's crash into a plain exit code. */
static const struct program *find_crash(const struct finding_context *context, uint32_t step)
{
    const struct steps *steps = context->steps;

    for (uint32_t i = steps->items[step].first; i != NO_PROGRAM; i = steps->next_program[i]) {
        const struct program *program = &context->build->programs.items[i];

        if (program->ending == ENDING_SIGNAL && is_failure(ENDING_SIGNAL, program->status) &&
            ended_its_step(context, &steps->items[step], program))
            return program;
    }
    return NULL;
}

static void add_failed_step(struct finding_context *context, uint32_t index)
{
    const struct step *step = &context->steps->items[index];
    const struct program *crash = find_crash(context, index);
    const char *cwd = context->build->programs.items[step->first].cwd;
    struct amount at = units_duration(step->end_us);
    struct finding *finding;

    if (crash)
        finding = context_add(context, "failed_step", index, UNMEASURED,
                              "%s died of signal %d (%s) at %s.", crash->name, crash->status,
                              strsignal(crash->status), at.text);
    else
        finding =
            context_add(context, "failed_step", index, UNMEASURED,
                        "%s failed with exit code %d at %s.", step->name, step->status, at.text);
    if (crash && crash->status == SIGKILL && kill_counted_by_machine(context->build, crash))
        finding->advice = "Look for a timeout. The kernel did kill a process for memory then, but "
                          "not in the build's cgroup, so that matters only if this step had moved "
                          "to another.";
    else if (crash && crash->status == SIGKILL)
        finding->advice =
            "The trace shows no out-of-memory kill by the kernel. Look for a timeout, "
            "or a daemon such as earlyoom or systemd-oomd.";
    else
        finding->advice = pool_printf(&context->findings->pool,
                                      "Look for its error in the build's output, or run its "
                                      "command alone%s%s.",
                                      cwd ? " in " : "", cwd ? cwd : "");
}

/* Its checks fail all the time, so the trace cannot tell which one it could not do without. */
static void find_failed_configurer(struct finding_context *context,
                                   const struct scheduler *schedulers)
{
    for (uint32_t i = (uint32_t)context->build->programs.count; i-- > 0;) {
        const struct program *program = &context->build->programs.items[i];

        if (context->configurer[i] == NO_PROGRAM || schedulers[i].forgiven ||
            program->ending != ENDING_EXIT || !is_failure(ENDING_EXIT, program->status) ||
            program->pid != context->build->programs.items[context->configurer[i]].pid ||
            context->steps->of_program[i] != NO_STEP)
            continue;
        context_add(context, "failed_step", NO_STEP, UNMEASURED,
                    "%s failed with exit code %d at %s.", program->name, program->status,
                    units_duration(program->end_us).text)
            ->advice =
            advice_for(context->build, program, ADVICE_FIND_FAILED_CHECK, &context->findings->pool);
        context_point_at(context, program);
        return;
    }
}

void find_failed_steps(struct finding_context *context)
{
    const struct steps *steps = context->steps;
    size_t found = 0;

    if (context->stop.signal || !is_failure(context->build->ending, context->build->status))
        return;

    struct scheduler *schedulers = study_schedulers(context);
    for (uint32_t i = 0; i < steps->count && found < MOST_OF_A_KIND; i++)
        if (!context->explained[i] &&
            stopped_the_build(context, schedulers, &steps->items[i], true)) {
            add_failed_step(context, i);
            found++;
        }
    if (context->findings->list.count == 0)
        find_failed_configurer(context, schedulers);
    for (uint32_t i = (uint32_t)steps->count; i-- > 0 && context->findings->list.count == 0;)
        if (stopped_the_build(context, schedulers, &steps->items[i], false))
            add_failed_step(context, i);
    free(schedulers);
}
