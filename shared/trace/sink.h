/* sink: buffered output to a descriptor, compressed if asked. After a failure it drops what it is
 * given, and sink_close reports the first cause. */
#pragma once

#include "shared/base/json_value.h"

struct sink;

struct sink *sink_open(int fd, bool gzip);
void sink_add(struct sink *sink, const char *text);
/* Appends the value on one line. */
void sink_add_json(struct sink *sink, const json_t *value);
/* Likewise for an object, without its braces. */
void sink_add_members(struct sink *sink, const json_t *object);
/* Appends an event that follows another, and takes over the reference. */
void sink_add_event(struct sink *sink, json_t *event);
bool sink_failed(const struct sink *sink);
/* Writes what is left and frees the sink; the descriptor stays open. Sets errno if it fails. */
bool sink_close(struct sink *sink);
