/* last_run: the latest whole run of the same command in the same folder as a running build. */
#pragma once

#include "shared/model/build.h"

struct last_run {
    bool is_known;
    int64_t wall_us, cpu_us;
    size_t step_count;
};

/* It looks at `output`, which the build will replace and may be NULL, and beside its journal. */
struct last_run last_run_find(const struct build *running, const char *output, const char *journal);
