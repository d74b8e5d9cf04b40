/* tables: the sections of a report after its head. Each has a heading, and is left out if it would
 * be empty. `rows` limits a table. */
#pragma once

#include "cli/analysis/report.h"
#include "cli/views/document.h"

void tables_add_steps(struct document *document, const struct report *report, size_t rows);
void tables_add_programs(struct document *document, const struct report *report, size_t rows);
void tables_add_path(struct document *document, const struct report *report, size_t rows);
void tables_add_holders(struct document *document, const struct report *report, size_t rows);
/* The machine's counters, for a trace that has nothing else. */
void tables_add_machine(struct document *document, const struct build *build);
