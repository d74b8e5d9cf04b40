/* page_flames: the call trees of the flame graph, from the top down and from the bottom up. */
#pragma once

#include "cli/render/page/page_table.h"

void page_flames_write(struct page *page, struct answer *answer);
