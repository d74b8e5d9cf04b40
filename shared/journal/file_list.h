/* file_list: the tail of RECORD_READS and RECORD_MISSES. Safe in the probe.
 *
 * A compile reads thousands of files from a few folders, so each entry holds only how it differs
 * from the one before. It is four varints: the length of the start that the paths share, the steps
 * in inode and in mtime, and the size doubled, plus 1 if an `id` of 8 bytes follows. Then comes the
 * rest of the path, with its NUL. */
#pragma once

#include "shared/base/varint.h"
#include "shared/journal/record.h"

#include <string.h>

enum {
    FILE_LIST_PATH_SIZE = 1024,
    FILE_LIST_ENTRY_ROOM = 4 * VARINT_MAX_SIZE + 8 + FILE_LIST_PATH_SIZE,
};

/* A list starts from one that is all zeros. */
struct listed_file {
    struct record_file facts; /* `id` is 0 if the build cannot have written it */
    char path[FILE_LIST_PATH_SIZE];
};

/* Encodes `file`, which then becomes `last`. Returns how many bytes it took. */
static inline size_t file_list_put(uint8_t entry[FILE_LIST_ENTRY_ROOM], struct listed_file *last,
                                   const struct listed_file *file)
{
    const struct record_file *facts = &file->facts;
    size_t shared = 0, size = 0;

    while (file->path[shared] && file->path[shared] == last->path[shared])
        shared++;
    size += varint_put(entry + size, shared);
    size += varint_put(entry + size, varint_step(last->facts.inode, facts->inode));
    size += varint_put(
        entry + size, varint_step((uint64_t)last->facts.modified_ns, (uint64_t)facts->modified_ns));
    size += varint_put(entry + size, 2 * (uint64_t)facts->size + (facts->id != 0));
    if (facts->id) {
        memcpy(entry + size, &facts->id, sizeof facts->id);
        size += sizeof facts->id;
    }

    size_t rest = strlen(file->path + shared) + 1;
    memcpy(entry + size, file->path + shared, rest);
    memcpy(last->path + shared, file->path + shared, rest);
    last->facts = *facts;
    return size + rest;
}

/* Turns `file` into the one after it. False at the end, or where the list is damaged. */
static inline bool file_list_take(const uint8_t **next, const uint8_t *end,
                                  struct listed_file *file)
{
    struct record_file *facts = &file->facts;
    uint64_t length = varint_take(next, end);

    facts->inode = varint_after_step(facts->inode, varint_take(next, end));
    facts->modified_ns =
        (int64_t)varint_after_step((uint64_t)facts->modified_ns, varint_take(next, end));

    uint64_t size = varint_take(next, end);
    size_t id_size = size % 2 * sizeof facts->id;
    if (length > strlen(file->path) || (size_t)(end - *next) <= id_size)
        return false;
    facts->size = (int64_t)(size / 2);
    facts->id = 0;
    memcpy(&facts->id, *next, id_size);
    for (*next += id_size; *next < end && length < sizeof file->path; length++)
        if (!(file->path[length] = (char)*(*next)++))
            return true;
    return false;
}
