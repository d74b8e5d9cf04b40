#include "shared/trace/sink.h"

#include "shared/base/memory.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum {
    CHUNK_SIZE = 64 * 1024,
    GZIP_WINDOW_BITS = MAX_WBITS + 16, /* the 16 asks zlib for a gzip header */
    GZIP_MEMORY_LEVEL = 8,
};

struct sink {
    int fd;
    int failure; /* an errno, or 0 */
    bool gzip;
    z_stream stream;
    size_t size;
    unsigned char text[CHUNK_SIZE];
    unsigned char packed[CHUNK_SIZE];
};

struct sink *sink_open(int fd, bool gzip)
{
    struct sink *sink = mem_alloc(1, sizeof *sink);

    sink->fd = fd;
    sink->gzip = gzip;
    /* The build is waiting, so speed counts for more than size. */
    if (gzip && deflateInit2(&sink->stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS,
                             GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        sink->failure = ENOMEM;
    return sink;
}

static void write_all(struct sink *sink, const unsigned char *bytes, size_t size)
{
    while (size > 0 && !sink->failure) {
        ssize_t written = write(sink->fd, bytes, size);

        if (written > 0) {
            bytes += written;
            size -= (size_t)written;
        } else if (written == 0) {
            sink->failure = EIO;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = sink->fd, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            sink->failure = errno;
        }
    }
}

static void write_packed(struct sink *sink, bool last)
{
    sink->stream.next_in = sink->text;
    sink->stream.avail_in = (uInt)sink->size;
    do {
        sink->stream.next_out = sink->packed;
        sink->stream.avail_out = CHUNK_SIZE;
        if (deflate(&sink->stream, last ? Z_FINISH : Z_NO_FLUSH) == Z_STREAM_ERROR)
            sink->failure = EIO;
        write_all(sink, sink->packed, CHUNK_SIZE - sink->stream.avail_out);
    } while (sink->stream.avail_out == 0 && !sink->failure);
}

static void flush(struct sink *sink, bool last)
{
    if (sink->gzip && !sink->failure)
        write_packed(sink, last);
    else
        write_all(sink, sink->text, sink->size);
    sink->size = 0;
}

static int append(const char *bytes, size_t size, void *context)
{
    struct sink *sink = context;

    while (size > CHUNK_SIZE - sink->size) {
        size_t part = CHUNK_SIZE - sink->size;

        memcpy(sink->text + sink->size, bytes, part);
        sink->size = CHUNK_SIZE;
        flush(sink, false);
        bytes += part;
        size -= part;
    }
    /* Most of what Jansson hands over is a single quote, comma or colon. */
    if (size == 1)
        sink->text[sink->size] = (unsigned char)*bytes;
    else
        memcpy(sink->text + sink->size, bytes, size);
    sink->size += size;
    return 0;
}

void sink_add(struct sink *sink, const char *text)
{
    append(text, strlen(text), sink);
}

static void add_dump(struct sink *sink, const json_t *value, size_t flags)
{
    if (!sink->failure && json_dump_callback(value, append, sink, JSON_COMPACT | flags) != 0)
        sink->failure = ENOMEM;
}

void sink_add_json(struct sink *sink, const json_t *value)
{
    add_dump(sink, value, JSON_ENCODE_ANY);
}

void sink_add_members(struct sink *sink, const json_t *object)
{
    add_dump(sink, object, JSON_EMBED);
}

void sink_add_event(struct sink *sink, json_t *event)
{
    sink_add(sink, ",\n");
    sink_add_json(sink, json_checked(event));
    json_decref(event);
}

bool sink_failed(const struct sink *sink)
{
    return sink->failure != 0;
}

bool sink_close(struct sink *sink)
{
    flush(sink, true);
    if (sink->gzip)
        deflateEnd(&sink->stream);

    int failure = sink->failure;
    free(sink);
    errno = failure;
    return failure == 0;
}
