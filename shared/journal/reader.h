/* reader: goes through a journal record by record. It trusts nothing in the file: damaged bytes are
 * counted and skipped, up to the next whole record. */
#pragma once

#include "shared/journal/record.h"

struct record {
    struct record_header header;
    const char *body; /* header.body_size bytes, not aligned; see record_read_body */
    const char *tail;
    size_t tail_size;
};

struct journal_reader {
    int fd;
    uint64_t file_size; /* when it began or resumed: what is appended later is left out */
    uint64_t file_offset;
    uint64_t damaged_bytes;
    uint64_t trailing_bytes;  /* those of them at the end, after the last whole record */
    uint64_t checked_in_vain; /* bytes of records that failed their checksum */
    char *window;
    size_t start, end, capacity;
};

/* `fd` stays the caller's, and its offset is not used. */
void journal_reader_init(struct journal_reader *reader, int fd);
/* False at the end. The record is valid until the next call. */
bool journal_reader_next(struct journal_reader *reader, struct record *record);
/* Takes in what the file has gained, and goes back to the end of the last whole record: the bytes
 * after it may have been a record that was still being written. */
void journal_reader_resume(struct journal_reader *reader);
void journal_reader_free(struct journal_reader *reader);

/* Copies the body, with zeros for fields that its writer did not have. */
void record_read_body(const struct record *record, void *body, size_t size);
/* Takes the next text off the tail; "" when no whole one is left. */
const char *record_take_text(struct record *record);
/* Takes the next fixed entry off the tail; false when no whole one is left. */
bool record_take_entry(struct record *record, void *entry, size_t size);

/* The texts of RECORD_BEGIN, in the record's order. Pairs of a CI service's metadata follow. */
struct begin_texts {
    const char *tool, *output, *metadata, *boot_id, *journal;
};

struct begin_texts record_take_begin_texts(struct record *record);
