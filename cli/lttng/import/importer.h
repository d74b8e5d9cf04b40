/* importer: turns the events of a kernel trace into a build. docs/lttng.md describes the result.
 */
#pragma once

#include "cli/lttng/import/lane_maker.h"
#include "cli/lttng/import/process_table.h"

/* It points to itself, so it must not move. */
struct importer {
    struct build *build;
    struct span_tracker tracker;
    struct process_table processes;
    struct lane_maker lanes;
};

/* The build must be empty. */
void importer_init(struct importer *importer, struct build *build);
/* Takes the events in input order. It fits a kernel_sink. */
void importer_feed(void *importer, const struct kernel_event *event);
/* Completes the build. The error is a clause about the input: "it has no ...". */
bool importer_finish(struct importer *importer, const struct kernel_input_facts *facts,
                     struct error *err);
void importer_free(struct importer *importer);
