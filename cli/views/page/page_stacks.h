/* page_stacks: the page's tables of a profile: its flame graphs and its lists of functions. */
#pragma once

#include "cli/analysis/report/report.h"
#include "cli/views/page/page_writer.h"

void page_stacks_write(struct page_writer *writer, const struct report *report);
