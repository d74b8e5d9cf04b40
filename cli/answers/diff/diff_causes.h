/* diff_causes: the reasons for a change in time, each named once for all the steps that share it.
 */
#pragma once

#include "cli/answers/diff/diff.h"

#define NO_CAUSE MAP_ABSENT

/* The diff has its differences, and the steps that were added and removed. */
void diff_causes_find(struct diff *diff, const uint32_t *partners);
/* The listed cause that a new step has a difference for, or NULL. */
const struct diff_cause *diff_causes_find_of(const struct diff *diff, uint32_t new_step);
/* By new step: the index of the listed cause that it counts for, or NO_CAUSE. Free it. */
uint32_t *diff_causes_by_step(const struct diff *diff);
/* "command", "inputs", "cache", "steps" or "machine" */
const char *diff_cause_kind(const struct diff_cause *cause);
