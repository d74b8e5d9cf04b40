/* caches: the files that tools keep for themselves. What one step leaves in a cache another may
 * find there, but it would not have waited for it.
 *
 * A name alone proves nothing, since a build may put its outputs anywhere. A file is a cache only
 * if it lies where some tool keeps one, and no other kind of program wrote or read it. */
#pragma once

#include "shared/model/build.h"

/* Whether the path is where that program keeps a cache. */
bool caches_hold(const struct program *program, const char *path);
/* Whether it is a compiler cache, which runs the compiler only for what it does not have. */
bool caches_keep_compiles(const struct program *program);
/* Sets every file's `is_cache`. */
void caches_mark(struct build *build);
