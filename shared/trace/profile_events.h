/* profile_events: the events that hold a build's call stacks, as docs/trace-format.md has them. */
#pragma once

#include "shared/model/profile.h"
#include "shared/trace/sink.h"

/* Writes each after a comma and a line break. An empty profile has none. */
void profile_events_write(const struct profile *profile, struct sink *sink);
