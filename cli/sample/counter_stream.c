#include "cli/sample/counter_stream.h"

#include "shared/base/path.h"
#include "shared/trace/event.h"

#include <errno.h>
#include <float.h>
#include <stdlib.h>

static void note_write(struct counter_stream *stream, bool succeeded)
{
    if (!succeeded && !stream->failure)
        stream->failure = errno ? errno : EIO;
}

static void write_event(struct counter_stream *stream, const char *before, json_t *event,
                        size_t digits)
{
    size_t flags = JSON_ENSURE_ASCII | JSON_REAL_PRECISION(digits);

    note_write(stream, fputs(before, stream->file) >= 0 &&
                           json_dumpf(event, stream->file, flags) == 0 &&
                           fflush(stream->file) == 0);
    json_decref(event);
}

/* Enough to read the same value back, without turning 2.08 into 2.0800000000000001. */
static size_t digits_needed(double value)
{
    int digits = DBL_DIG;

    for (; digits < DBL_DECIMAL_DIG; digits++) {
        char text[32];

        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    return (size_t)digits;
}

bool counter_stream_open(struct counter_stream *stream, const char *path, struct error *err)
{
    if (!path_make_parents(path, 0777, err))
        return false;
    *stream = (struct counter_stream){.path = path, .file = fopen(path, "we")};
    return stream->file || error_from_errno(err, "cannot write '%s'", path);
}

void counter_stream_begin(struct counter_stream *stream, const struct build *build)
{
    write_event(stream, "[\n", trace_event_metadata(build), DBL_DECIMAL_DIG);
}

void counter_stream_add(void *context, const struct counter_kind *kind, double value)
{
    struct counter_stream *stream = context;

    write_event(stream, ",\n", trace_event_counter(kind, stream->time_us, value),
                digits_needed(value));
}

bool counter_stream_close(struct counter_stream *stream, struct error *err)
{
    note_write(stream, fputs("\n]\n", stream->file) >= 0);
    note_write(stream, fclose(stream->file) == 0);
    errno = stream->failure;
    return !stream->failure || error_from_errno(err, "cannot write '%s'", stream->path);
}
