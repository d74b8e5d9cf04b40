/* page_groups: the programs and steps that a file or a cause stands for on the page. */
#pragma once

#include "cli/render/page/page_table.h"

void page_groups_write(struct page *page, struct report *report);
