/* time_file: in a compiler that was given time_flags.h's options, sends its time trace to the
 * folder beside the journal. */
#pragma once

#include <stdbool.h>

/* At the start of a program. `argv` may be NULL. */
void time_file_look_at(char *const *argv);
/* Whether this open is for that file. If so, `fd` gets what to open in its place. */
bool time_file_divert(const char *path, int flags, int *fd);
