/* time_flags: the options by which --compiler-traces asks Clang and lld for a time trace.
 *
 * Those tools would write it beside their output, perhaps over a file of the user's. So the probe
 * in them knows the options as ours, and has the file go to a folder beside the journal. */
#pragma once

#include "shared/base/common.h"

/* After the journal's path. Each file in it is named PID-TIME. */
#define TIME_FLAGS_FOLDER_SUFFIX ".times"

enum {
    TIME_FLAGS_COUNT = 2,
    TIME_FLAGS_MAX_WORDS = 4096, /* a longer command is left as it is */
};

/* Whether Clang compiles such a source itself. */
bool time_flags_compile(const char *source);
/* How many words the command has, if it should get the options; else 0. `path` is the program's. */
size_t time_flags_wanted(const char *path, char *const *argv);
/* Fills `words`, which has room for `count`, the options and a NULL. */
void time_flags_add(char *const *argv, size_t count, char **words);
/* Whether the word is the second of the options, which nobody else would give. */
bool time_flags_is_mark(const char *word);
/* Whether a program with the options writes its time trace under such a name. */
bool time_flags_name_output(const char *path);
