/* compile_phases: how a compile's CPU time divides between reading the source and making code. It
 * comes from the compiler's time trace, or else from its sampled call stacks. */
#pragma once

#include "shared/model/build.h"

struct compile_phases {
    int64_t frontend_us, backend_us;
    int64_t templates_us, headers_us; /* parts of the front end; samples do not show the second */
};

/* The CPU time that a timing of the program stands for. Compilers go by the clock on the wall,
 * which a busy machine stretches. */
int64_t timing_cpu_us(const struct program *program, const struct timing *timing);
/* The program's longest timing of that kind, or NULL. */
const struct timing *timing_find_longest(const struct program *program, enum timing_kind kind);
/* All zeros if it has no time trace of a compile. */
struct compile_phases compile_phases_timed(const struct program *program);
/* Of `only`, or of all programs if that is NULL, leaving out those with a time trace. The frames
 * must have their names. */
struct compile_phases compile_phases_sampled(const struct build *build, const struct program *only);
