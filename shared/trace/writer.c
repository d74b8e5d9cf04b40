#include "shared/trace/writer.h"

#include "shared/trace/counter_events.h"
#include "shared/trace/declared_tables.h"
#include "shared/trace/file_tables.h"
#include "shared/trace/invocation_events.h"
#include "shared/trace/lane_events.h"
#include "shared/trace/metadata_events.h"
#include "shared/trace/profile_tables.h"
#include "shared/trace/slice_events.h"
#include "shared/trace/timing_events.h"
#include "shared/trace/unknown_events.h"

enum {
    PROGRAMS_PER_REPORT = 4096
};

/* In order of index, so that a slice comes before those that start with it and lie inside it. */
static void write_programs(struct json_writer *json, const struct build *build,
                           const struct layout *layout, const struct progress *progress)
{
    size_t count = build->programs.count;

    for (uint32_t i = 0; i < count && !file_writer_failed(json->out); i++) {
        if (i % PROGRAMS_PER_REPORT == 0)
            progress_report(progress, "writing", i, count);
        slice_event_write(json, build, i, layout_tid(layout, layout->lanes[i]));
    }
    progress_report(progress, "writing", count, count);
}

static bool check_size(const struct json_writer *json, struct error *err)
{
    if (json->largest_item.bytes > SCAN_MAX_VALUE_BYTES ||
        json->largest_item.values > SCAN_MAX_NODES)
        return error_set(err, "one of its events is over the limit of 64 MiB or 2,000,000 values");
    return file_writer_size(json->out) <= SCAN_MAX_STREAM_BYTES ||
           error_set(err, "it is over the limit of 8 GiB");
}

bool trace_write(const struct build *build, struct file_writer *out,
                 const struct progress *progress, struct error *err)
{
    struct json_writer json = {.out = out, .style = TRACE_JSON_STYLE};
    struct layout layout;

    if (!bounds_check(build, err))
        return false;
    layout_init(&layout, build);
    json_begin_array(&json, NULL);
    metadata_event_write(&json, build);
    invocation_events_write(&json, build);
    lane_events_write_labels(&json, build, &layout);
    counter_events_write(&json, build);
    lane_events_write_critical_path(&json, build);
    file_tables_write(&json, build);
    declared_tables_write(&json, &build->declared);
    timing_tables_write(&json, build);
    write_programs(&json, build, &layout, progress);
    timing_spans_write(&json, build, &layout);
    lane_events_write_kernel(&json, build, &layout, progress);
    unknown_events_write(&json, build);
    profile_tables_write(&json, &build->profile);
    summary_event_write(&json, build);
    json_end(&json);
    layout_free(&layout);
    return check_size(&json, err);
}
