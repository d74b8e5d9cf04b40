/* file_reader: reads the kernel's text files whole, again and again, into one buffer. */
#pragma once

#include "shared/proc/region.h"

#include <limits.h>

/* A file that stays open between reads. All zeros is a closed one. */
struct kept_file {
    int fd;
    bool is_open;
};

/* All zeros is ready for use. */
struct file_reader {
    struct region text;
    int64_t keep_below_fd; /* higher descriptors are closed after each read */
    char path[PATH_MAX];
};

/* Looks at the descriptor limit, which the host can lower at any time. Files are kept open only
 * while that leaves descriptors to spare, and not before the first call. */
void file_reader_check_limit(struct file_reader *reader);
/* The text of FOLDER/NAME, valid until the next read; NULL if it cannot be read, which for a
 * missing file costs one failed open. `file` is NULL for a file that is seldom read. */
const char *file_reader_read(struct file_reader *reader, struct kept_file *file, const char *folder,
                             const char *name);
void file_reader_free(struct file_reader *reader);
void kept_file_close(struct kept_file *file);
