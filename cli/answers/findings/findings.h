/* findings: what is wrong with a build, and what to try. A false finding costs more trust than a
 * missed one, so a healthy build has none. */
#pragma once

#include "cli/answers/findings/finding.h"
#include "shared/graph/graph.h"

/* Every kind, and then NULL. */
extern const char *const finding_kinds[];

/* Why that build cannot get that kind, or NULL. */
const char *findings_why_unexamined(const struct build *build, const char *kind);
void findings_find(const struct graph *graph, struct findings *findings);
void findings_free(struct findings *findings);
