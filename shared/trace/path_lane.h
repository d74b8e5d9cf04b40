/* path_lane: the critical path, drawn again on a lane of its own. */
#pragma once

#include "shared/model/build.h"

#include <jansson.h>

#define PATH_LANE_TID 10

/* A new array of slices, first to last, that do not overlap. */
json_t *path_lane_events(const struct build *build);
