/* default_trace: the trace that a command reads when none is named. */
#pragma once

#include "shared/base/error.h"
#include "shared/base/pool.h"

/* The latest or the one before it, as load.h has them; NULL if there is none. Both come from this
 * folder, or both from PROCTRACE_DIR. */
const char *default_trace_find(bool previous, struct pool *pool, struct error *err);
