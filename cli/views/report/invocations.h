/* report_parts: the invocations of a merged build, as a report lists them. */
#pragma once

#include "cli/analysis/report/report.h"
#include "cli/views/document/document.h"
#include "cli/views/json.h"

/* Of many, it lists those that failed and the longest. Nothing unless the build is merged. */
void tables_add_parts(struct document *document, const struct report *report, size_t rows);
/* Adds `invocations`, if the build is merged. */
void json_stream_parts(struct json_stream *stream, const struct report *report);
/* Appends "3 invocations", and " on 2 hosts" if there are several. */
void parts_add_count(struct buffer *out, const struct build *build);
