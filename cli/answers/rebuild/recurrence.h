/* recurrence: the recipes that run on every build, though nothing was edited. */
#pragma once

#include "cli/answers/rebuild/cause_finder.h"

/* Adds a cause for that recipe if it is one, and is not yet explained. */
void recurrence_look_at(struct finder *finder, uint32_t index);
