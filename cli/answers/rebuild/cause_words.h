/* cause_words: a cause of a rebuild, as people read it. Each function appends raw bytes. */
#pragma once

#include "cli/answers/rebuild/causes.h"
#include "shared/base/units.h"

/* The word for it in JSON, such as "changed_input". */
const char *cause_kind(const struct cause *cause);
/* "include/log.h changed, 3m02s before the build" */
void cause_add_summary(struct buffer *out, const struct causes *causes, const struct cause *cause);
/* "that ran gcc a.c and 207 more, and then 3 steps" */
void cause_add_detail(struct buffer *out, const struct causes *causes, const struct cause *cause);
/* What ends a cause that recurs; else NULL. */
const char *cause_remedy(const struct cause *cause);
/* "1 step", "1,912 steps" */
struct amount steps_counted(size_t count);
