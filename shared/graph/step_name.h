/* step_name: the part of steps_find that says what each step is for. */
#pragma once

#include "shared/graph/steps.h"

/* Sets each step's `main`, `name`, `plain_name`, `title` and `writes`. */
void step_names_choose(const struct build *build, struct steps *steps);
