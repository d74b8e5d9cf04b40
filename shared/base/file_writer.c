#include "shared/base/file_writer.h"

#include "shared/base/memory.h"
#include "shared/base/path.h"
#include "shared/base/staged_file.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    CHUNK_SIZE = 64 * 1024,
    GZIP_WINDOW_BITS = MAX_WBITS + 16, /* the 16 asks zlib for a gzip header */
    GZIP_MEMORY_LEVEL = 8,
};

struct file_writer {
    struct file_writer_room room; /* what is left of `text` */
    char *path;
    struct buffer *buffer; /* in place of a file */
    struct staged_file staged;
    bool is_staged, is_compressed;
    int fd;
    int failure; /* an errno, or 0 */
    z_stream stream;
    int64_t size_before; /* what came before the chunk in `text` */
    unsigned char text[CHUNK_SIZE];
    unsigned char packed[CHUNK_SIZE];
};

/* An ordinary file may also be reached through /proc, as in /proc/PID/root/tmp/trace.json. */
static bool names_descriptor(const char *path)
{
    static const char *const patterns[] = {"/dev/std*", "/dev/fd/*", "/proc/*/fd/*",
                                           "/proc/*/task/*/fd/*"};

    for (size_t i = 0; i < ARRAY_LEN(patterns); i++)
        if (fnmatch(patterns[i], path, FNM_PATHNAME) == 0)
            return true;
    return false;
}

bool file_writer_is_stream(const char *path)
{
    struct stat info;

    if (strcmp(path, STANDARD_OUTPUT) == 0)
        return true;
    if (stat(path, &info) != 0 || S_ISDIR(info.st_mode))
        return false;
    return !S_ISREG(info.st_mode) || names_descriptor(path);
}

static int open_directly(const char *path, unsigned flags)
{
    if (strcmp(path, STANDARD_OUTPUT) == 0)
        return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    return open(path,
                O_WRONLY | O_NOCTTY | O_CLOEXEC | (flags & FILE_WRITER_NO_WAIT ? O_NONBLOCK : 0) |
                    (file_writer_is_stream(path) ? O_APPEND : O_CREAT | O_TRUNC),
                0666);
}

static bool report_failure(const char *path, struct error *err)
{
    return strcmp(path, STANDARD_OUTPUT) == 0
               ? error_from_errno(err, "cannot write to standard output")
               : error_from_errno(err, "cannot write '%s'", path);
}

static struct file_writer *make_writer(void)
{
    /* Zeroing the chunks would touch pages that a small file never needs. */
    struct file_writer *writer = mem_resize(NULL, 1, sizeof *writer);

    memset(writer, 0, offsetof(struct file_writer, text));
    writer->room = (struct file_writer_room){writer->text, writer->text + CHUNK_SIZE};
    return writer;
}

struct file_writer *file_writer_open(const char *path, unsigned flags, struct error *err)
{
    struct file_writer *writer = make_writer();

    writer->is_staged = !(flags & FILE_WRITER_LIVE) && !file_writer_is_stream(path);
    writer->fd =
        writer->is_staged ? staged_file_open(&writer->staged, path) : open_directly(path, flags);
    if (writer->fd < 0) {
        report_failure(path, err);
        free(writer);
        return NULL;
    }
    writer->path = mem_strdup(path);
    writer->is_compressed = path_has_suffix(path, ".gz");
    /* A build may be waiting, so speed counts for more than size. */
    if (writer->is_compressed &&
        deflateInit2(&writer->stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, GZIP_MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        writer->failure = ENOMEM;
    return writer;
}

struct file_writer *file_writer_into(struct buffer *buffer)
{
    struct file_writer *writer = make_writer();

    writer->buffer = buffer;
    writer->fd = -1;
    return writer;
}

static void write_all(struct file_writer *writer, const unsigned char *bytes, size_t size)
{
    while (size > 0 && !writer->failure) {
        ssize_t written = write(writer->fd, bytes, size);

        if (written > 0) {
            bytes += written;
            size -= (size_t)written;
        } else if (written == 0) {
            writer->failure = EIO;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = writer->fd, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            writer->failure = errno;
        }
    }
}

static void write_packed(struct file_writer *writer, size_t size, int zlib_flush)
{
    writer->stream.next_in = writer->text;
    writer->stream.avail_in = (uInt)size;
    do {
        writer->stream.next_out = writer->packed;
        writer->stream.avail_out = CHUNK_SIZE;
        if (deflate(&writer->stream, zlib_flush) == Z_STREAM_ERROR)
            writer->failure = EIO;
        write_all(writer, writer->packed, CHUNK_SIZE - writer->stream.avail_out);
    } while (writer->stream.avail_out == 0 && !writer->failure);
}

static void empty_chunk(struct file_writer *writer, int zlib_flush)
{
    size_t size = (size_t)(writer->room.next - writer->text);

    if (writer->buffer)
        buffer_append(writer->buffer, writer->text, size);
    else if (writer->is_compressed && !writer->failure)
        write_packed(writer, size, zlib_flush);
    else
        write_all(writer, writer->text, size);
    writer->size_before += (int64_t)size;
    writer->room.next = writer->text;
}

void file_writer_append(struct file_writer *writer, const void *bytes, size_t size)
{
    struct file_writer_room *room = &writer->room;
    const char *next = bytes;

    for (size_t part; size > (part = (size_t)(room->end - room->next)); size -= part) {
        room->next = mempcpy(room->next, next, part);
        empty_chunk(writer, Z_NO_FLUSH);
        next += part;
    }
    if (size > 0)
        room->next = mempcpy(room->next, next, size);
}

void file_writer_add(struct file_writer *writer, const char *text)
{
    file_writer_append(writer, text, strlen(text));
}

void file_writer_printf(struct file_writer *writer, const char *format, ...)
{
    va_list args;
    char *text;

    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    if (length < 0)
        mem_exhausted();
    file_writer_append(writer, text, (size_t)length);
    free(text);
}

void file_writer_flush(struct file_writer *writer)
{
    empty_chunk(writer, Z_SYNC_FLUSH);
}

bool file_writer_failed(const struct file_writer *writer)
{
    return writer->failure != 0;
}

int64_t file_writer_size(const struct file_writer *writer)
{
    return writer->size_before + (writer->room.next - writer->text);
}

int file_writer_descriptor(const struct file_writer *writer)
{
    return writer->fd;
}

bool file_writer_close_with(struct file_writer *writer, file_placer *place, void *context,
                            struct error *err)
{
    empty_chunk(writer, Z_FINISH);
    if (!writer->failure && !writer->buffer && !staged_file_settle(writer->fd))
        writer->failure = errno;
    if (!writer->failure && writer->is_staged &&
        !staged_file_place(&writer->staged, place, context))
        writer->failure = errno;
    errno = writer->failure;

    bool done = !writer->failure || report_failure(writer->path, err);
    file_writer_discard(writer);
    return done;
}

bool file_writer_close(struct file_writer *writer, struct error *err)
{
    return file_writer_close_with(writer, NULL, NULL, err);
}

void file_writer_discard(struct file_writer *writer)
{
    if (writer->is_compressed)
        deflateEnd(&writer->stream);
    if (writer->is_staged)
        staged_file_close(&writer->staged);
    else if (!writer->buffer)
        close(writer->fd);
    free(writer->path);
    free(writer);
}
