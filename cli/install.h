/* install: finds the files that were installed with this program, wherever the tree has moved. */
#pragma once

#include "shared/base/error.h"

#include <limits.h>

/* Gives a path of the probe that LD_PRELOAD can hold. That variable has no escape for a space or a
 * colon, so for such a folder this makes a link with a plain name. */
bool install_find_probe(char path[PATH_MAX], struct error *err);
/* The current LD_PRELOAD with `probe` at its end, in place of any other probe. Free it. */
char *install_preload_list(const char *probe);
