/* trace_file: a trace that a command writes, whole or not at all, with progress on a terminal. */
#pragma once

#include "shared/base/error.h"
#include "shared/model/build.h"

bool trace_file_write(const struct build *build, const char *path, struct error *err);
/* For a file that exists. It keeps its mode and times, and its owner if that is allowed. */
bool trace_file_replace(const struct build *build, const char *path, struct error *err);
