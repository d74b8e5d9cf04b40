/* page_data: what the page's timeline and details draw. */
#pragma once

#include "cli/render/page/page_table.h"

/* Writes members of the open object, from the answer's report. */
void page_data_write(struct page *page, struct answer *answer);
