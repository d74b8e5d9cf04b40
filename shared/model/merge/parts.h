/* parts: the invocations of a merged build. */
#pragma once

#include "shared/base/buffer.h"
#include "shared/model/build.h"

/* Adds a part, by build_take_facts. The pointer is valid until the next is added. */
struct part *parts_add(struct build *build, struct build *source, int64_t start_us);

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
