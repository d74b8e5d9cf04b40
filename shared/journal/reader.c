#include "shared/journal/reader.h"

#include "shared/base/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    WINDOW_SIZE = 256 * 1024,
    /* A file full of false headers must not take quadratic time. */
    MAX_VAIN_CHECKS_PER_BYTE = 64,
};

void journal_reader_init(struct journal_reader *reader, int fd)
{
    *reader = (struct journal_reader){.fd = fd};
    journal_reader_resume(reader);
}

void journal_reader_resume(struct journal_reader *reader)
{
    struct stat info;

    if (fstat(reader->fd, &info) == 0)
        reader->file_size = MAX_OF(reader->file_size, (uint64_t)info.st_size);
    reader->file_offset -= reader->end - reader->start + reader->trailing_bytes;
    reader->damaged_bytes -= reader->trailing_bytes;
    reader->trailing_bytes = reader->checked_in_vain = 0;
    reader->start = reader->end = 0;
}

void journal_reader_free(struct journal_reader *reader)
{
    free(reader->window);
    reader->window = NULL;
}

/* Brings the next `size` bytes into the window; false if the file ends first. */
static bool fill(struct journal_reader *reader, size_t size)
{
    size_t held = reader->end - reader->start;

    if (held >= size)
        return true;
    if (size - held > reader->file_size - reader->file_offset)
        return false;
    if (reader->capacity < 2 * size) {
        reader->capacity = MAX_OF(2 * size, (size_t)WINDOW_SIZE);
        reader->window = mem_resize(reader->window, reader->capacity, 1);
    }
    memmove(reader->window, reader->window + reader->start, held);
    reader->start = 0;
    for (reader->end = held; reader->end < size;) {
        size_t room =
            MIN_OF(reader->capacity - reader->end, reader->file_size - reader->file_offset);
        ssize_t length =
            pread(reader->fd, reader->window + reader->end, room, (off_t)reader->file_offset);

        if (length < 0 && errno == EINTR)
            continue;
        if (length <= 0)
            return false;
        reader->end += (size_t)length;
        reader->file_offset += (uint64_t)length;
    }
    return true;
}

static bool is_whole(struct journal_reader *reader, const struct record_header *header)
{
    if (header->magic != RECORD_MAGIC || header->size > RECORD_MAX_SIZE ||
        header->size < sizeof *header + header->body_size ||
        reader->checked_in_vain > MAX_VAIN_CHECKS_PER_BYTE * reader->file_size ||
        !fill(reader, header->size))
        return false;
    if (record_checksum(reader->window + reader->start, header->size) == header->checksum)
        return true;
    reader->checked_in_vain += header->size;
    return false;
}

bool journal_reader_next(struct journal_reader *reader, struct record *record)
{
    struct record_header *header = &record->header;
    uint64_t skipped = 0;

    for (; fill(reader, sizeof *header); reader->start++, skipped++) {
        memcpy(header, reader->window + reader->start, sizeof *header);
        if (!is_whole(reader, header))
            continue;
        record->body = reader->window + reader->start + sizeof *header;
        record->tail = record->body + header->body_size;
        record->tail_size = header->size - sizeof *header - header->body_size;
        reader->start += header->size;
        reader->damaged_bytes += skipped;
        return true;
    }
    skipped += reader->end - reader->start + reader->file_size - reader->file_offset;
    reader->damaged_bytes += skipped;
    reader->trailing_bytes += skipped;
    reader->start = reader->end;
    reader->file_offset = reader->file_size;
    return false;
}

void record_read_body(const struct record *record, void *body, size_t size)
{
    memset(body, 0, size);
    memcpy(body, record->body, MIN_OF(size, record->header.body_size));
}

const char *record_take_text(struct record *record)
{
    const char *text = record->tail, *end = memchr(text, '\0', record->tail_size);

    if (!end) {
        record->tail_size = 0;
        return "";
    }
    record->tail = end + 1;
    record->tail_size -= (size_t)(record->tail - text);
    return text;
}

bool record_take_entry(struct record *record, void *entry, size_t size)
{
    if (record->tail_size < size)
        return false;
    memcpy(entry, record->tail, size);
    record->tail += size;
    record->tail_size -= size;
    return true;
}

struct begin_texts record_take_begin_texts(struct record *record)
{
    struct begin_texts texts;

    texts.tool = record_take_text(record);
    texts.output = record_take_text(record);
    texts.metadata = record_take_text(record);
    texts.boot_id = record_take_text(record);
    texts.journal = record_take_text(record);
    return texts;
}
