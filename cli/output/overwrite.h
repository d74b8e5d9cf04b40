/* overwrite: keeps a command from writing over the trace that it reads, which is an easy slip. */
#pragma once

#include "shared/base/error.h"

/* False if `output`, under whatever name, is `source` or a trace in that folder. `source` may be
 * "-" for standard input, and `output` NULL for standard output. */
bool overwrite_check(const char *output, const char *source, struct error *err);
