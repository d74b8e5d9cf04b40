/* scratch: private folders that the doctor makes, fills and removes. */
#pragma once

#include "shared/base/error.h"

#include <limits.h>

/* Makes a hidden folder in `parent` and gives its real path, which is empty after a failure. A
 * parent that takes no file of `room` bytes is a failure too. */
bool scratch_make(const char *parent, size_t room, char path[PATH_MAX], struct error *err);
bool scratch_write(const char *folder, const char *name, const void *bytes, size_t size,
                   struct error *err);
/* Removes it with all that it holds, and empties `path`. Does nothing for an empty path. */
void scratch_remove(char path[PATH_MAX]);
