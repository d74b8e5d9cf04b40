/* process_memory: what /proc says of one process's pages. Under the same rules as process.h.
 * All but the first need leave to inspect the process, and hold its lock on mappings a while. */
#pragma once

#include "shared/proc/scan.h"

enum {
    PAGES_PER_CHUNK = 64
};

struct resident {
    int64_t anonymous_bytes;
    int64_t mapped_bytes; /* of files and shared memory */
};

/* Of the anonymous pages. */
struct proportions {
    int64_t anonymous_bytes;
    int64_t proportional_bytes; /* each page divided by the number of processes that have it */
    int64_t private_bytes;      /* at least this much is in no other process */
};

/* A line of PID/maps. */
struct mapping {
    uint64_t start, end, offset; /* in bytes */
    uint64_t file;               /* a hash of its device and inode; 0 for private memory */
    bool is_accessible, is_executable;
};

/* Costs the same whatever the size of the process. */
bool resident_read(int proc_fd, int32_t pid, struct resident *resident);
/* The same from PID/statm, kept open. */
bool resident_read_again(int statm_fd, struct resident *resident);

/* `text` is PID/smaps_rollup. False before Linux 5.3, which does not tell anonymous pages apart. */
bool proportions_parse(const char *text, struct proportions *proportions);
/* Walks all of the process's page tables. */
bool proportions_read(int proc_fd, int32_t pid, struct proportions *proportions);

bool mapping_parse(struct span line, struct mapping *mapping);
/* Visits them in order of address, until `visit` returns false. True if it came to the end. */
bool mappings_list(int proc_fd, int32_t pid,
                   bool (*visit)(void *context, const struct mapping *mapping), void *context);

/* A descriptor for the caller to close; negative on failure. */
int pagemap_open(int proc_fd, int32_t pid);
/* A bit for each of `count` pages, at most a chunk's, that is resident and is not a private copy.
 * `first_page` is an address divided by the size of a page. */
uint64_t pagemap_file_pages(int pagemap_fd, uint64_t first_page, size_t count);
