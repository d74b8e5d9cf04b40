#include "shared/tools/advice.h"

#include "shared/base/path.h"
#include "shared/base/units.h"
#include "shared/tools/tool_table.h"

#include <string.h>

static const char *const general_advice[] = {
    [ADVICE_FASTER] = "No other work ran beside it.",
    [ADVICE_LESS_MEMORY] = "Give the build more memory.",
    [ADVICE_CONFIGURE_FASTER] =
        "Keep the configured folder between builds, so that it need not run again.",
    [ADVICE_FIND_FAILED_CHECK] = "Its output names the check that failed.",
    [ADVICE_START_SOONER] = "The order was its scheduler's choice.",
    [ADVICE_RUN_ONCE] = "Run it once and keep the result.",
    [ADVICE_RUN_SIDE_BY_SIDE] = "The trace does not show what kept them in line.",
    [ADVICE_SHARE_JOBS] = "It did not share the job slots of the scheduler above it.",
    [ADVICE_UNROLL_LOOP] = "Each started only when the one before had ended.",
    [ADVICE_LESS_OVERHEAD] = "That time went to deciding what to run, and starting it.",
};

/* Of all that the program started, however indirectly. */
static int64_t descendants_cpu_us(const struct build *build, const struct program *program)
{
    const struct program *programs = build->programs.items;
    uint32_t index = (uint32_t)(program - programs);
    int64_t cpu_us = 0;

    for (uint32_t i = index + 1; i < build->programs.count; i++) {
        uint32_t ancestor = programs[i].start_us <= program->end_us ? i : NO_PROGRAM;

        while (ancestor != NO_PROGRAM && ancestor > index)
            ancestor = programs[ancestor].parent;
        if (ancestor == index)
            cpu_us += program_cpu_us(&programs[i]);
    }
    return cpu_us;
}

static const char *say_what_was_slow(const struct work *work)
{
    const struct program *program = work->program;
    int64_t cpu_us = program_cpu_us(program);
    int64_t runnable_us = cpu_us + MAX_OF(program->cpu_wait_us, 0);
    const char *name = work->call.title
                           ? pool_copy(work->pool, work->call.title, work->call.title_length)
                           : path_base(work->call.path);

    if (program->user_us < 0 || !*name)
        return NULL;

    int64_t half_wall_us = (program->end_us - program->start_us) / 2;
    int64_t below_us = runnable_us < half_wall_us ? descendants_cpu_us(work->build, program) : 0;
    if (below_us > cpu_us / 2)
        return pool_printf(work->pool, "%s and the programs that it started used %s of CPU time.",
                           name, units_duration(cpu_us + below_us).text);
    if (runnable_us < half_wall_us)
        return pool_printf(work->pool, "%s mostly waited, and used %s of CPU time.", name,
                           units_duration(cpu_us).text);
    return pool_printf(work->pool, "The time went to %s, which used %s of CPU time.", name,
                       units_duration(cpu_us).text);
}

static const char *advise_by_work(const struct work *work, enum advice_goal goal)
{
    if (goal != ADVICE_FASTER && goal != ADVICE_LESS_MEMORY)
        return NULL;
    switch (work->call.tool->work) {
    case WORK_COMPILE:
        return advise_on_compile(work, goal);
    case WORK_LINK:
    case WORK_PARALLEL_LINK:
    case WORK_LTO:
        return advise_on_link(work, goal);
    case WORK_ARCHIVE:
        return advise_on_archive(work, goal);
    case WORK_COMPRESS:
        return advise_on_compression(work, goal);
    case WORK_DOWNLOAD:
        return goal == ADVICE_FASTER
                   ? "Keep the download between builds, or fetch it beside other work."
                   : NULL;
    case WORK_SLEEP:
        return goal == ADVICE_FASTER
                   ? "It only waits. Shorten the wait, or let other work run beside it."
                   : NULL;
    default:
        return NULL;
    }
}

const char *advice_for(const struct build *build, const struct program *program,
                       enum advice_goal goal, struct pool *pool)
{
    if (!program)
        return general_advice[goal];

    struct work work = work_of(build, program, pool);
    const struct toolchain *toolchain = work.call.tool->toolchain;
    const char *text = toolchain && toolchain->advise ? toolchain->advise(&work, goal) : NULL;

    if (!text)
        text = advise_by_work(&work, goal);
    if (!text && goal == ADVICE_FASTER)
        text = say_what_was_slow(&work);
    return text ? text : general_advice[goal];
}
