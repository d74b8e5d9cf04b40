/* blockage: what a living program waits for, as the kernel tells it. */
#pragma once

#include "shared/model/build.h"

/* Words such as "blocked reading a pipe"; NULL if unknown, as for a build in another container. */
const char *blockage_find(const struct build *build, const struct program *program);
