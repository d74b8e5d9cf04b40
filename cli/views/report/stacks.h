/* report_stacks: the tables of a profile's functions. Each is left out if it would be empty. */
#pragma once

#include "cli/analysis/report/report.h"
#include "cli/views/document/document.h"

void tables_add_functions(struct document *document, const struct report *report, size_t rows);
