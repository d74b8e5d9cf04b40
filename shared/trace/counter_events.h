/* counter_events: writes the points of one counter. */
#pragma once

#include "shared/model/counter.h"
#include "shared/trace/sink.h"

/* Each event follows an earlier one, is `shift_us` later than its point, and has the members of
 * `place`, which may be NULL. */
void counter_events_write(const struct counter *counter, int64_t shift_us, json_t *place,
                          struct sink *sink);
