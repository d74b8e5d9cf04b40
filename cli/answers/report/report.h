/* report: the analyses of one build that the summary, the sections and the page share. */
#pragma once

#include "cli/answers/answer.h"
#include "cli/answers/diff/diff.h"
#include "cli/answers/findings/findings.h"
#include "cli/answers/profile/functions.h"
#include "cli/answers/rebuild/causes.h"
#include "cli/answers/report/program_totals.h"
#include "cli/answers/totals.h"
#include "shared/graph/graph.h"

struct report {
    const struct build *build;
    struct totals totals;
    struct graph graph;
    struct findings findings;
    struct causes causes;
    struct program_totals programs;
    /* Empty until report_add_stacks. */
    struct call_tree call_trees[PROFILE_MEASURE_COUNT];
    struct functions hot_functions, allocators;
    const char **invocation_titles; /* each with its number */
    struct diff *since;             /* against an earlier build, if the caller sets it */
    const char *trace_path;         /* set by report_answer */
    struct pool pool;
};

/* The build must outlive the report. */
void report_make(const struct build *build, struct report *report);
/* The costliest cause that is known, if the build was incremental; else NULL. */
const struct cause *report_leading_cause(const struct report *report);
/* Whether any call stack was sampled. */
bool report_has_stacks(const struct build *build);
/* Adds what the call stacks show. Symbolize the build first. */
void report_add_stacks(struct report *report);
/* Appends the step's name, with its host if there are several. */
void report_add_step_label(struct buffer *out, struct report *report, uint32_t index);
/* Adds every section. docs/report.md lists the keys. */
void report_answer(struct answer *answer, struct report *report, const char *trace_path);
void report_free(struct report *report);
