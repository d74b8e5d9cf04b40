#include "shared/model/program.h"
#include "shared/model/build.h"

#include <string.h>

enum {
    SHELL_SIGNAL_BASE = 128
};

struct program program_blank(void)
{
    struct program program = {
        .name = "",
        .argv = "",
        .reads = NO_READS,
        .unknown_keys = NO_UNKNOWN_KEYS,
        .parent = NO_PROGRAM,
    };

    FOR_EACH_MEASURE (measure)
        *measure_field(measure, &program) = UNMEASURED;
    return program;
}

int64_t program_cpu_us(const struct program *program)
{
    return MAX_OF(program->user_us, 0) + MAX_OF(program->system_us, 0);
}

void program_shift(struct program *program, int64_t shift_us, struct pool *pool)
{
    struct usage_point *points = pool_alloc(pool, program->point_count, sizeof *points);

    for (size_t i = 0; i < program->point_count; i++) {
        points[i] = program->points[i];
        points[i].time_us = MAX_OF(points[i].time_us + shift_us, 0);
    }
    program->points = points;
    program->start_us += shift_us;
    program->end_us += shift_us;
}

const char *program_next_arg(const char *arg)
{
    return arg + strlen(arg) + 1;
}

size_t program_argv_size(const struct program *program)
{
    const char *arg = program->argv;

    for (uint32_t i = 0; i < program->argc; i++)
        arg = program_next_arg(arg);
    return (size_t)(arg - program->argv);
}

int ending_signal(enum ending ending, int status)
{
    if (ending == ENDING_SIGNAL)
        return status;
    return ending == ENDING_EXIT ? MAX_OF(status - SHELL_SIGNAL_BASE, 0) : 0;
}
