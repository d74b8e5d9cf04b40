/* replay_parts: the replay of a merged build. Each invocation is replayed alone, on its own host,
 * and starts once those that had ended before it have. Time in which nothing ran is left out. */
#pragma once

#include "cli/analysis/replay/replay.h"

struct replay_parts;

/* The build must outlive it. */
struct replay_parts *replay_parts_prepare(const struct build *build);
/* Those of the invocation that used the most CPU time. */
struct replay_options replay_parts_as_recorded(const struct replay_parts *replay);
/* Takes only jobs and cores. The memory is the peak of the fullest host. */
struct prediction replay_parts_run(const struct replay_parts *replay,
                                   const struct replay_options *options);
void replay_parts_free(struct replay_parts *replay);
