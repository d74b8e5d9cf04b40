/* job: the invocations of a build, in the terms by which those of two runs are matched. */
#pragma once

#include "shared/model/build.h"

/* Why its totals are not those of a whole job, as words that follow "the build"; or NULL. A build
 * that failed is whole. */
const char *job_find_gap(const struct build *build, struct pool *pool);
/* How it failed, likewise; or NULL. */
const char *job_find_failure(const struct build *build, struct pool *pool);
/* The same for two builds that ran the same commands in the same folders. */
uint64_t job_key(const struct build *build);
/* A sentence on a command that one ran more often than the other, or NULL. Two builds of one
 * invocation each always match. */
const char *job_find_mismatch(const struct build *old, const struct build *new, struct pool *pool);
/* Whether `whole` ran each of its commands at least as often. */
bool job_is_part_of(const struct build *part, const struct build *whole);
