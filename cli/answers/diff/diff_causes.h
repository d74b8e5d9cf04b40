/* diff_causes: why the time changed. A cause is named once, for all the steps that share it. */
#pragma once

#include "cli/answers/diff/diff.h"

/* The diff has its differences, its drift, and the steps that were added and removed. */
void diff_causes_find(struct diff *diff);
/* "command", "inputs", "cache", "steps" or "machine" */
const char *diff_cause_kind(const struct diff_cause *cause);
