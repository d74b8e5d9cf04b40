#include "shared/trace/lane_events.h"

#include "shared/base/buffer.h"
#include "shared/trace/event.h"

#include <inttypes.h>

enum {
    SLICES_PER_REPORT = 16384,
};

/* System calls are often shorter than a microsecond, so the nanoseconds stay. Older viewers
 * multiply by 1000 and round down, which turns 130.700 into 130699 and breaks the nesting; a tenth
 * of a nanosecond more mends that. */
static void add_time(struct buffer *text, const char *key, int64_t ns)
{
    buffer_printf(text, ",\"%s\":%" PRId64 ".%03" PRId64, key, ns / NS_PER_US, ns % NS_PER_US);
    if ((int64_t)((double)ns / NS_PER_US * NS_PER_US) < ns)
        buffer_add_char(text, '1');
}

static void write_slice(const struct lane_slice *slice, int64_t first_tid, struct buffer *text,
                        struct sink *sink)
{
    buffer_truncate(text, 0);
    buffer_add(text, ",\n{\"name\":");
    json_add_string(text, slice->name, 0);
    buffer_printf(text, ",\"cat\":\"%s\",\"ph\":\"X\",\"pid\":%d,\"tid\":%" PRId64, slice->category,
                  TRACE_BUILD_PID, first_tid + slice->lane);
    add_time(text, "ts", slice->start_ns);
    add_time(text, "dur", slice->end_ns - slice->start_ns);
    if (slice->tid != 0)
        buffer_printf(text, ",\"args\":{\"tid\":%" PRId32 "}", slice->tid);
    buffer_add_char(text, '}');
    sink_add(sink, buffer_text(text));
}

void lane_events_write(const struct lanes *lanes, int64_t first_tid,
                       const struct progress *progress, struct sink *sink)
{
    struct buffer text = {0};

    for (size_t i = 0; i < lanes->slices.count && !sink_failed(sink); i++) {
        if (i % SLICES_PER_REPORT == 0)
            progress_report(progress, "writing", i, lanes->slices.count);
        write_slice(&lanes->slices.items[i], first_tid, &text, sink);
    }
    buffer_free(&text);
}
