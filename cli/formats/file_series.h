/* file_series: the files that an export puts in a folder, such as one for each request. */
#pragma once

#include "shared/base/buffer.h"
#include "shared/base/error.h"

/* Puts one in place, whole or not at all. A name that ends in ".gz" is compressed. */
bool file_series_write(const char *path, const struct buffer *contents, struct error *err);
/* Removes those of an earlier export, which would pass for part of this one. */
bool file_series_remove(const char *folder, bool (*is_stale)(const char *name), struct error *err);
