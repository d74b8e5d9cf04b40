#include "shared/proc/process_memory.h"

#include "shared/base/hash.h"
#include "shared/signal_safe/sys.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PAGEMAP_PRESENT (UINT64_C(1) << 63)
#define PAGEMAP_FILE_OR_SHARED (UINT64_C(1) << 61)

enum {
    STATM_CAPACITY = 160,
    PATH_CAPACITY = 32,
    MAPS_CAPACITY = 8192, /* more than a line with the longest path */
};

static const char *path_of(char path[PATH_CAPACITY], int32_t pid, const char *name)
{
    snprintf(path, PATH_CAPACITY, "%d/%s", pid, name);
    return path;
}

static bool resident_parse(const char *text, struct resident *resident)
{
    uint64_t pages[3]; /* virtual, resident, and of those the mapped */
    struct span rest = span_of(text);

    if (scan_integers(&rest, pages, ARRAY_LEN(pages)) != ARRAY_LEN(pages) || pages[2] > pages[1])
        return false;
    resident->anonymous_bytes = (int64_t)(pages[1] - pages[2]) * sysconf(_SC_PAGESIZE);
    resident->mapped_bytes = (int64_t)pages[2] * sysconf(_SC_PAGESIZE);
    return true;
}

bool resident_read(int proc_fd, int32_t pid, struct resident *resident)
{
    char path[PATH_CAPACITY], text[STATM_CAPACITY];

    sys_read_file(proc_fd, path_of(path, pid, "statm"), text, sizeof text);
    return resident_parse(text, resident);
}

bool resident_read_again(int statm_fd, struct resident *resident)
{
    char text[STATM_CAPACITY];

    sys_read_text(statm_fd, text, sizeof text, 0);
    return resident_parse(text, resident);
}

bool proportions_parse(const char *text, struct proportions *proportions)
{
    struct rollup {
        struct reading anonymous, pss, pss_anonymous, private_dirty;
    } kib = {0};
    static const struct scan_field fields[] = {
        {"Anonymous", offsetof(struct rollup, anonymous)},
        {"Pss", offsetof(struct rollup, pss)},
        {"Pss_Anon", offsetof(struct rollup, pss_anonymous)},
        {"Private_Dirty", offsetof(struct rollup, private_dirty)},
    };

    scan_fields(text, fields, ARRAY_LEN(fields), &kib);
    if (!kib.anonymous.known || !kib.pss_anonymous.known)
        return false;

    /* Private_Dirty also has pages of files and of shared memory. */
    int64_t not_anonymous_kib = (int64_t)kib.pss.value - (int64_t)kib.pss_anonymous.value;
    *proportions = (struct proportions){
        .anonymous_bytes = (int64_t)kib.anonymous.value * KIB,
        .proportional_bytes = (int64_t)kib.pss_anonymous.value * KIB,
        .private_bytes = MAX_OF((int64_t)kib.private_dirty.value - not_anonymous_kib, 0) * KIB,
    };
    return true;
}

bool proportions_read(int proc_fd, int32_t pid, struct proportions *proportions)
{
    char path[PATH_CAPACITY], text[2048];

    sys_read_file(proc_fd, path_of(path, pid, "smaps_rollup"), text, sizeof text);
    return proportions_parse(text, proportions);
}

static bool span_to_hexadecimal(struct span span, uint64_t *number)
{
    static const char digits[] = "0123456789abcdef";

    *number = 0;
    for (size_t i = 0; i < span.size; i++) {
        const char *digit = memchr(digits, span.start[i], sizeof digits - 1);

        if (!digit)
            return false;
        *number = *number << 4 | (uint64_t)(digit - digits);
    }
    return span.size > 0;
}

bool mapping_parse(struct span line, struct mapping *mapping)
{
    struct span range = scan_word(&line), start;
    struct span permissions = scan_word(&line);
    struct span offset = scan_word(&line);
    struct span device = scan_word(&line);
    uint64_t inode;

    if (!scan_until(&range, '-', &start) || !span_to_hexadecimal(start, &mapping->start) ||
        !span_to_hexadecimal(range, &mapping->end) || permissions.size != 4 ||
        !span_to_hexadecimal(offset, &mapping->offset) ||
        !span_to_integer(scan_word(&line), &inode))
        return false;
    /* The inode of System V memory is its id, which may be 0. */
    mapping->file =
        span_equals(device, "00:00") ? 0 : hash_mix(hash_bytes(device.start, device.size), inode);
    mapping->is_accessible = !span_starts_with(permissions, "---");
    mapping->is_executable = permissions.start[2] == 'x';
    return true;
}

static bool visit_lines(struct span lines,
                        bool (*visit)(void *context, const struct mapping *mapping), void *context)
{
    struct mapping mapping;
    struct span line;

    while (scan_until(&lines, '\n', &line))
        if (mapping_parse(line, &mapping) && !visit(context, &mapping))
            return false;
    return true;
}

bool mappings_list(int proc_fd, int32_t pid,
                   bool (*visit)(void *context, const struct mapping *mapping), void *context)
{
    char path[PATH_CAPACITY], text[MAPS_CAPACITY];
    int fd = sys_open(proc_fd, path_of(path, pid, "maps"), O_RDONLY);
    size_t kept = 0;
    long length;

    if (fd < 0)
        return false;
    while ((length = SYS(read, fd, text + kept, sizeof text - kept)) > 0) {
        size_t size = kept + (size_t)length;
        const char *last_newline = memrchr(text, '\n', size);
        size_t whole = last_newline ? (size_t)(last_newline + 1 - text) : size;

        if (!visit_lines((struct span){text, whole}, visit, context))
            break;
        kept = size - whole;
        memmove(text, text + whole, kept);
    }
    SYS(close, fd);
    return length == 0;
}

int pagemap_open(int proc_fd, int32_t pid)
{
    char path[PATH_CAPACITY];

    return sys_open(proc_fd, path_of(path, pid, "pagemap"), O_RDONLY);
}

uint64_t pagemap_file_pages(int pagemap_fd, uint64_t first_page, size_t count)
{
    uint64_t entries[PAGES_PER_CHUNK] = {0}, pages = 0;

    SYS(pread64, pagemap_fd, entries, count * sizeof *entries, first_page * sizeof *entries);
    for (size_t i = 0; i < count; i++)
        if ((entries[i] & PAGEMAP_PRESENT) && (entries[i] & PAGEMAP_FILE_OR_SHARED))
            pages |= UINT64_C(1) << i;
    return pages;
}
