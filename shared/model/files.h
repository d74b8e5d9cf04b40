/* files: the files that a build used, and who used them when.
 *
 * A file is known by its index in the build's `files`. It stays one file when it is renamed or
 * linked, and two files may have had the same path, so paths are only for showing. A file that
 * the build rewrote is two: the source that it was, and the output that `replaces` that. */
#pragma once

#include "shared/base/pool.h"
#include "shared/base/varint.h"
#include "shared/model/program.h"

#define NO_FILE UINT32_MAX

/* How an output was written, by any of its writers. Traces hold these numbers. */
enum file_mark {
    /* It was opened to append, or to read and write what it held: a log, a lock or a database. */
    MARK_UPDATED = 1,
    MARK_RENAMED = 2, /* or linked, into its place */
    MARK_REMOVED = 4, /* again, before the build ended */
};

struct file {
    const char *path;  /* its last name, as raw bytes */
    uint64_t identity; /* a hash of its device, inode and time of birth; 0 if unknown */
    /* As it was when a program last read or renamed it; else UNMEASURED. */
    int64_t modified_ns, size;
    int64_t removed_us; /* since the epoch, for a source that the build removed; else 0 */
    /* For an output: the source that had its path when the build began. NO_FILE if there was none,
     * or if a program that could not be watched removed it. */
    uint32_t replaces;
    uint8_t marks;  /* enum file_mark */
    bool is_output; /* some program has an access to it; only outputs have accesses */
    bool is_absent; /* it is only a path, at which a program found nothing */
    bool is_cache;  /* worked out by shared/tools/caches.h, and not stored */
};

enum access_kind {
    ACCESS_READ, /* or ran, renamed or linked it: all these must wait for its writer */
    ACCESS_WRITE,
};

/* A program's first read or write of a file that this build wrote. */
struct access {
    int64_t time_us; /* since the start of the program; UNMEASURED in the oldest traces */
    uint32_t file;
    uint8_t kind; /* enum access_kind */
};

/* Every file that a program read, sources and outputs alike, once each and in the order of first
 * reading. Then, if it failed, its misses: the absent files that it looked for last, in order.
 * There may be thousands for each compile, so each takes only a byte or two. */
struct read_set {
    const uint8_t *steps, *end; /* from one file's index to the next; see varint.h */
    uint32_t count, miss_count;
    /* For a child of make or ninja: the index of a second set, or NO_READS. That has the inputs
     * that its rule lists, less those that only order it, and in place of misses the rule's outputs
     * as it left them. Any of them may be absent. */
    uint32_t rule;
};

/* Goes through reads or misses; see FOR_EACH_READ. */
struct file_cursor {
    const uint8_t *next, *end;
    uint32_t left;
    uint32_t file;
};

/* `files` has `count` reads and then the misses. */
struct read_set read_set_pack(const uint32_t *files, uint32_t count, uint32_t miss_count,
                              struct pool *pool);
/* Its reads and then its misses. */
struct file_cursor read_set_all(struct read_set set);
struct file_cursor read_set_reads(struct read_set set);
struct file_cursor read_set_misses(struct read_set set);

/* Sets `file` to the next one, or returns false. */
static inline bool file_cursor_next(struct file_cursor *cursor)
{
    if (cursor->left == 0)
        return false;
    cursor->left--;
    cursor->file =
        (uint32_t)varint_after_step(cursor->file, varint_take(&cursor->next, cursor->end));
    return true;
}
