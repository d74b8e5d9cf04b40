/* whole: what follows for a merged build from its parts. */
#pragma once

#include "shared/model/build.h"

/* Works out all else from the parts and the programs' `part`:
 * - Usable cores add up over hosts, and usable memory is that of the largest.
 * - The metadata is what all parts agree on, and the ending is that of the first that failed.
 * - The parts' warnings are added, each under its part's name.
 * - The counters are those of joined_counters.h. */
void whole_settle(struct build *build);
/* Gives `to` those warnings of the merged build that are not of one of its parts. */
void whole_pass_on_warnings(struct build *to, const struct build *build);
