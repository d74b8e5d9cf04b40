/* slice: the trace event for one program. Building and freeing an event costs more than writing
 * it, so a maker keeps its Jansson values and only changes what they hold. */
#pragma once

#include "shared/model/build.h"

#include <jansson.h>

/* Where the programs are drawn. */
#define TRACE_BUILD_PID 2

struct slice_maker;

struct slice_maker *slice_maker_open(const struct build *build);
/* The event belongs to the maker, and is valid until the next call. */
const json_t *slice_maker_event(struct slice_maker *maker, uint32_t index, int64_t tid);
void slice_maker_close(struct slice_maker *maker);
