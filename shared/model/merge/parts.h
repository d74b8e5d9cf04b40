/* parts: the invocations of a merged build, and what follows from them for the whole. */
#pragma once

#include "shared/base/buffer.h"
#include "shared/model/build.h"

/* Adds a part, by build_take_facts. The pointer is valid until the next is added. */
struct part *parts_add(struct build *build, struct build *source, int64_t start_us);
/* Works out all else from the parts and the programs' `part`:
 * - Usable cores add up over hosts, and usable memory is that of the largest.
 * - The metadata is what all parts agree on, and the ending is that of the first that failed.
 * - The parts' warnings are added, each under its part's name.
 * - The counters are those of joined_counters.h. */
void parts_settle(struct build *build);
/* Gives `to` those warnings of the merged build that are not of one of its parts. */
void parts_pass_on_warnings(struct build *to, const struct build *build);

/* A map's key for an interned text within one part. */
static inline uint64_t part_key(const char *interned, uint16_t part)
{
    return (uintptr_t)interned ^ (uint64_t)part << 48;
}

int64_t part_end_us(const struct part *part);
/* For how long both ran on one host. 0 if either has no programs, or they are the same. */
int64_t parts_overlap_us(const struct part *a, const struct part *b);
/* Appends "ninja", or with several hosts "ninja on HOST". */
void part_add_name(struct buffer *out, const struct build *build, const struct part *part);
const char *part_host_name(const struct part *part);
/* The name of the program's host; NULL unless the build has several. */
const char *parts_host_to_show(const struct build *build, uint32_t program);

#define ALL_HOSTS UINT32_MAX
/* How much of the time before `until_us` had an invocation running on that host. */
int64_t parts_active_us(const struct build *build, uint32_t host, int64_t until_us);

/* One invocation as a build of its own, on its own clock, without stacks. It borrows from the
 * merged build, so it is only to be read, and released with part_view_close. */
struct part_view {
    struct build build;
    uint32_t *origins; /* by program: its index in the merged build */
    struct pool pool;
};

void part_view_open(struct part_view *view, const struct build *build, size_t part);
void part_view_close(struct part_view *view);
