/* whole_file: puts a file in place whole or not at all. */
#pragma once

#include "shared/base/buffer.h"
#include "shared/base/error.h"

/* A name that ends in ".gz" is compressed. */
bool whole_file_write(const char *path, const struct buffer *contents, struct error *err);
