/* summary: the few lines that proctrace-run prints after a build. */
#pragma once

#include "shared/model/build.h"

#include <stdio.h>

/* `trace_path` is NULL if the trace could not be written. */
void summary_print(FILE *out, const struct build *build, const char *trace_path);
