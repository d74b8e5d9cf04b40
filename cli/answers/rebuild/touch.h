/* touch: what a change to a file would make run again, going by a full build. That is each recipe
 * that read the file or whose rule lists it, and all that those feed. */
#pragma once

#include "cli/answers/answer.h"
#include "cli/answers/rebuild/recipes.h"

/* `touched` is by file. The recipes need their feeds, and must outlive the answer. `unused` has the
 * names that matched no file of the build. */
void touch_answer(struct answer *answer, const struct recipes *recipes, const bool *touched,
                  const char *const *unused, size_t unused_count);
