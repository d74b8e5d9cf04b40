#include "shared/graph/idleness.h"

/* A program that uses less than one part in so many of a core only stirs. */
#define STIRRING_SHARE 50
/* Ending a process takes about this much. */
#define ENDING_CPU_US (10 * US_PER_MS)
#define SAME_END_US (100 * US_PER_MS)
/* On a busy machine, programs that one signal killed are seen to end this far apart. */
#define SAME_KILL_US (2 * US_PER_S)

static bool lasted_to(const struct program *program, int64_t end_us)
{
    bool ended_itself = program->ending == ENDING_EXIT || program->ending == ENDING_EXEC;

    return program->end_us >= end_us - (ended_itself ? SAME_END_US : SAME_KILL_US);
}

static int64_t last_work_us(const struct program *program)
{
    int64_t time_us = program->end_us, cpu_us = program_cpu_us(program) - ENDING_CPU_US;

    for (uint32_t i = program->point_count + 1; i-- > 0;) {
        struct usage_point point =
            i > 0 ? program->points[i - 1] : (struct usage_point){.time_us = program->start_us};

        if ((cpu_us - point.cpu_us) * STIRRING_SHARE > time_us - point.time_us)
            break;
        time_us = point.time_us;
        cpu_us = point.cpu_us;
    }
    return time_us;
}

int64_t step_idle_us(const struct build *build, const struct steps *steps, uint32_t step)
{
    int64_t end_us = steps->items[step].end_us, busy_until_us = 0;

    for (uint32_t i = steps->items[step].first; i != NO_PROGRAM; i = steps->next_program[i]) {
        const struct program *program = &build->programs.items[i];

        if (program->user_us < 0 && program->point_count == 0)
            return 0;
        busy_until_us = MAX_OF(busy_until_us, lasted_to(program, end_us) ? last_work_us(program)
                                                                         : program->end_us);
    }
    return MAX_OF(end_us - busy_until_us, 0);
}

const struct program *step_last_program(const struct build *build, const struct steps *steps,
                                        uint32_t step)
{
    const struct program *last = &build->programs.items[steps->items[step].first];

    for (uint32_t i = steps->items[step].first; i != NO_PROGRAM; i = steps->next_program[i])
        if (lasted_to(&build->programs.items[i], steps->items[step].end_us))
            last = &build->programs.items[i];
    return last;
}
