/* load: gets the build that a reading command was pointed at. */
#pragma once

#include "shared/base/error.h"
#include "shared/model/build.h"

/* Fills a newly initialised build from a trace, from a folder of traces, merged, or from a journal.
 * "-" is standard input. With a NULL path it takes proctrace.json, else the newest in
 * PROCTRACE_DIR. Killed builds are recovered first. Shows progress on a terminal; what was odd
 * about the input is added to the build's warnings. `*shown`, if wanted, is set to the path that
 * was read, in the build's pool. */
bool load_build(const char *path, struct build *build, const char **shown, struct error *err);
/* Likewise, but a folder that has only folders of traces gives all of those, merged. */
bool load_all_runs(const char *path, struct build *build, const char **shown, struct error *err);
/* Likewise for the trace before the default one: proctrace.old.json, else the second newest. */
bool load_previous_build(struct build *build, const char **shown, struct error *err);
/* Merges traces, journals and folders. A file that is named must be readable. A folder may hold no
 * trace, if another path does. */
bool load_merged(const char *const *paths, size_t count, struct build *build, struct error *err);

/* Whether that file would be read as a journal. */
bool load_finds_journal(const char *path);
