/* points: a bounded history of the CPU time and memory of a running program. */
#pragma once

#include "shared/assembly/assembly.h"

/* A point that is no later than the last is left out. */
void points_add(struct live *live, const struct program *program, int64_t time_us,
                int64_t rss_bytes);
/* Copies them into the program. */
void points_store(struct assembly *assembly, struct live *live, struct program *program);
