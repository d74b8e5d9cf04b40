/* timing_events: programs' timings, as tables before the slices. Spans are also drawn as slices,
 * which the reader passes over. */
#pragma once

#include "shared/trace/layout.h"
#include "shared/trace/parser.h"

#define TRACE_TIMINGS_EVENT "proctrace_timings"
#define TRACE_SPAN_CATEGORY "compiler"

void timing_tables_write(struct json_writer *json, const struct build *build);
/* After the programs' own slices, inside which these lie. */
void timing_spans_write(struct json_writer *json, const struct build *build,
                        const struct layout *layout);
bool timing_tables_read(struct trace_parser *parser, const struct node *args);
/* Those of the slice with that id, or NULL. */
struct timings *timing_tables_find(const struct trace_parser *parser, int64_t id);
