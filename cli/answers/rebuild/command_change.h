/* command_change: how a recipe's command differs from that of an earlier build. */
#pragma once

#include "cli/answers/rebuild/recipes.h"
#include "shared/base/buffer.h"

/* A build to compare with. */
struct earlier_build {
    const struct graph *graph;
    const uint32_t *step_of; /* by step of the later build: the same one in this, or NO_STEP */
};

enum command_change {
    COMMAND_NOT_SEEN, /* the earlier build did not run it, or ran it in another folder */
    COMMAND_SAME,
    COMMAND_DIFFERS, /* but some other build may have made the outputs that it replaced */
    COMMAND_CHANGED,
};

/* `earlier` may be NULL. If they differ, `out` gets words such as "-O2 became -O1". */
enum command_change command_change_find(const struct recipes *recipes, const struct recipe *recipe,
                                        const struct earlier_build *earlier, struct buffer *out);
