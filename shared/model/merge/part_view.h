/* part_view: one invocation of a merged build as a build of its own, on its own clock, without
 * stacks. It borrows from the merged build, so it is only to be read. */
#pragma once

#include "shared/model/build.h"

struct part_view {
    struct build build;
    uint32_t *origins; /* by program: its index in the merged build */
    struct pool pool;
};

void part_view_open(struct part_view *view, const struct build *build, size_t part);
void part_view_close(struct part_view *view);
