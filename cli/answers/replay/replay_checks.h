/* replay_checks: whether the replay of one invocation can be trusted. */
#pragma once

#include "cli/answers/replay/replay_single.h"

/* `core_share` is the part of its cores that other invocations left it when it was recorded. */
struct doubts replay_checks_run(const struct replay_single *replay,
                                const struct replay_options *options, double core_share);
