/* step_key: an identity for each step that is the same in the next run and in another checkout. */
#pragma once

#include "shared/analysis/steps.h"

/* A key for each step, unique in the build. `pool` owns them. */
const char *const *step_keys_make(const struct build *build, const struct steps *steps,
                                  struct pool *pool);
