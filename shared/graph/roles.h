/* roles: the part of steps_find that says which step each program is in, and why. */
#pragma once

#include "shared/graph/steps.h"
#include "shared/tools/servers.h"

/* Sets the steps' `count`, `of_program`, `last_in_process` and `roles`. */
void roles_assign(const struct build *build, const struct servers *servers, struct steps *steps);
