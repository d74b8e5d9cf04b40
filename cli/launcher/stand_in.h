/* stand_in: proctrace when no user has called it: as the launcher of an automatic root that cannot
 * trace itself (shared/signal_safe/stand_in.h), or as a shim (shared/signal_safe/shims.h). */
#pragma once

#include <stdbool.h>

/* False if this is an ordinary call. Otherwise it runs the command, and gives its exit code. */
bool stand_in_run(int argc, char **argv, int *status);
