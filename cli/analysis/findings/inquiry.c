#include "cli/analysis/findings/inquiry.h"

#include "shared/base/path.h"
#include "shared/model/naming/naming.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool configures(const struct program *program)
{
    if (!naming_is_scheduler(program))
        return false;

    struct invocation call = tool_of_program(program);
    if (call.tool->style == STYLE_CMAKE)
        return !tool_has_argument(&call, "--build --install --workflow -P");
    if (strcmp(call.tool->name, "meson") == 0)
        return tool_has_argument(&call, "setup");
    return words_listed(call.tool->name, "configure Configure");
}

static uint32_t *find_configurers(const struct build *build, const struct steps *steps)
{
    uint32_t *configurer = mem_alloc(build->programs.count, sizeof *configurer);

    for (uint32_t i = 0; i < build->programs.count; i++) {
        const struct program *program = &build->programs.items[i];

        configurer[i] = program->parent < i ? configurer[program->parent] : NO_PROGRAM;
        if (configurer[i] == NO_PROGRAM && steps->of_program[i] == NO_STEP && configures(program))
            configurer[i] = i;
    }
    return configurer;
}

void inquiry_open(struct inquiry *inquiry, const struct build *build, const struct steps *steps,
                  const struct graph *graph, struct findings *findings)
{
    *inquiry = (struct inquiry){
        .build = build,
        .steps = steps,
        .graph = graph,
        .findings = findings,
        .whole_us = build->end_us,
        .failed = build_failed(build),
        .configurer = find_configurers(build, steps),
        .explained = mem_alloc(steps->count, sizeof(bool)),
        .late_step = NO_STEP,
    };
    occupancy_find(steps, &inquiry->occupancy);
    for (size_t i = 0; i < build->programs.count; i++)
        inquiry->cpu_us += program_cpu_us(&build->programs.items[i]);
    for (size_t i = 0; i < steps->count; i++)
        if (!steps->items[i].wraps_scheduler)
            inquiry->work_us += step_wall_us(&steps->items[i]);
}

void inquiry_close(struct inquiry *inquiry)
{
    replay_free(inquiry->replay);
    occupancy_free(&inquiry->occupancy);
    free(inquiry->configurer);
    free(inquiry->explained);
}

struct finding *inquiry_add(struct inquiry *inquiry, const char *kind, uint32_t step,
                            int64_t saving_us, const char *format, ...)
{
    struct findings *findings = inquiry->findings;
    struct finding *finding = ARRAY_PUSH(&findings->list);
    char *message;
    va_list arguments;

    va_start(arguments, format);
    int length = vasprintf(&message, format, arguments);
    va_end(arguments);
    if (length < 0)
        mem_exhausted();
    *finding = (struct finding){kind, pool_copy(&findings->pool, message, (size_t)length), "",
                                saving_us, .step = step};
    free(message);
    if (step != NO_STEP)
        inquiry->explained[step] = true;
    return finding;
}

double inquiry_percent(const struct inquiry *inquiry, int64_t us)
{
    return 100 * (double)us / (double)MAX_OF(inquiry->whole_us, 1);
}

bool inquiry_matters(const struct inquiry *inquiry, int64_t us, int percent)
{
    return us >= NOTICEABLE_US && inquiry_percent(inquiry, us) >= percent;
}

const char *inquiry_name(const struct inquiry *inquiry, uint32_t program)
{
    uint32_t step = inquiry->steps->of_program[program];

    return step == NO_STEP ? inquiry->build->programs.items[program].name
                           : inquiry->steps->items[step].name;
}

struct replay_options inquiry_as_recorded(struct inquiry *inquiry)
{
    if (!inquiry->replay) {
        inquiry->replay = replay_prepare(inquiry->build, inquiry->steps, inquiry->graph);
        inquiry->replayed_us = UNMEASURED;
    }
    return replay_as_recorded(inquiry->replay);
}

/* Two replays are compared with each other, so that what both get wrong cancels. */
int64_t inquiry_gain_us(struct inquiry *inquiry, struct prediction changed)
{
    struct replay_options recorded = inquiry_as_recorded(inquiry);

    if (inquiry->replayed_us < 0)
        inquiry->replayed_us = replay_run(inquiry->replay, &recorded).wall_us;
    return MAX_OF(MIN_OF(inquiry->replayed_us, inquiry->build->end_us) - changed.wall_us, 0);
}

int64_t step_weigh_us(const struct step *step, int64_t us)
{
    int64_t wall_us = MAX_OF(step_wall_us(step), 1);

    return (int64_t)((double)MIN_OF(us, wall_us) * (double)step->weighted_us / (double)wall_us);
}

bool program_only_sleeps(const struct program *program)
{
    return program->exe && strcmp(path_base(program->exe), "sleep") == 0;
}
