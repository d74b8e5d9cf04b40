/* why_answer: the causes of a rebuild, as an answer. */
#pragma once

#include "cli/answers/answer.h"
#include "cli/answers/rebuild/causes.h"

/* By step: whether the glob matches its name, its key or a file that it wrote. NULL if it matches
 * none. The graph needs keys. The caller frees it. */
bool *why_match_steps(const struct graph *graph, const char *glob);
/* With `wanted` steps, it has only their causes, each with its chain. What it is given must outlive
 * the answer. */
void why_answer(struct answer *answer, struct causes *causes, const bool *wanted,
                const char *earlier_path);
/* Every cause, for the report. */
struct table why_table(struct answer *answer, struct causes *causes);
