/* lane_events: writes the slices on the lanes of a kernel trace. */
#pragma once

#include "shared/base/progress.h"
#include "shared/model/lanes.h"
#include "shared/trace/sink.h"

/* The lanes are drawn from `first_tid` on. Each slice follows an earlier event. `progress` may be
 * NULL. */
void lane_events_write(const struct lanes *lanes, int64_t first_tid,
                       const struct progress *progress, struct sink *sink);
