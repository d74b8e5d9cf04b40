/* slice: the trace event for one program. Building and freeing an event costs more than writing
 * it, so a maker keeps its Jansson values and only changes what they hold. */
#pragma once

#include "shared/model/build.h"
#include "shared/trace/sink.h"

struct slice_maker;

struct slice_maker *slice_maker_open(const struct build *build);
void slice_maker_write(struct slice_maker *maker, uint32_t index, int64_t tid, struct sink *sink);
void slice_maker_close(struct slice_maker *maker);
