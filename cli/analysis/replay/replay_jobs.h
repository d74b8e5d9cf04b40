/* replay_jobs: what a scheduler's command line says about -j. */
#pragma once

#include "shared/model/build.h"

/* Whether it is a tool that has a number of jobs, unlike a script. */
bool jobs_apply_to(const struct program *program);
bool jobs_start_in_passes(const struct program *program);
/* The number that it was given; 0 if none. */
uint32_t jobs_asked_of(const struct program *program);
