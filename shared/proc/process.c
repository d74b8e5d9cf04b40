#include "shared/proc/process.h"

#include "shared/proc/scan.h"
#include "shared/signal_safe/sys.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#define UNSHARE_FIRST 2 /* close_range's CLOSE_RANGE_UNSHARE, which older headers lack */
#ifndef SYS_close_range
#define SYS_close_range 436
#endif

/* The fields of PID/stat, numbered as in proc(5). */
enum {
    FIELD_PARENT = 4,
    FIELD_FLAGS = 9,
    FIELD_MINOR_FAULTS = 10,
    FIELD_USER = 14,
    FIELD_SYSTEM = 15,
    FIELD_CHILD_USER = 16,
    FIELD_CHILD_SYSTEM = 17,
    FIELD_THREADS = 20,
    FIELD_START = 22,
    FIELD_VIRTUAL = 23,
    FIELD_RSS = 24,
    FIELD_STACK = 28,
};

enum {
    FLAG_FORKED_WITHOUT_EXEC = 0x40, /* the kernel's PF_FORKNOEXEC */
    STAT_CAPACITY = 2048,            /* 52 fields of at most 20 digits, and the name */
    STATUS_CAPACITY = 8192,
    LISTING_CAPACITY = 4096,
    PID_PATH_CAPACITY = 24,
};

static bool span_to_id(struct span span, int32_t *id)
{
    uint64_t number;

    if (!span_to_integer(span, &number) || number > INT32_MAX)
        return false;
    *id = (int32_t)number;
    return true;
}

static bool parse_numbers(struct span rest, struct process_stat *stat)
{
    int64_t *const counts[FIELD_RSS + 1] = {
        [FIELD_MINOR_FAULTS] = &stat->minor_faults,
        [FIELD_USER] = &stat->user_ticks,
        [FIELD_SYSTEM] = &stat->system_ticks,
        [FIELD_CHILD_USER] = &stat->child_user_ticks,
        [FIELD_CHILD_SYSTEM] = &stat->child_system_ticks,
        [FIELD_THREADS] = &stat->threads,
        [FIELD_START] = &stat->start_ticks,
        [FIELD_RSS] = &stat->rss_pages,
    };
    struct reading fields[FIELD_STACK + 1];

    if (!span_to_id(scan_word(&rest), &stat->parent_pid))
        return false;
    for (size_t i = FIELD_PARENT + 1; i < ARRAY_LEN(fields); i++)
        fields[i] = scan_reading(&rest);
    for (size_t i = FIELD_MINOR_FAULTS; i < ARRAY_LEN(counts); i++) {
        if (!counts[i])
            continue;
        if (!fields[i].known || fields[i].value > INT64_MAX)
            return false;
        *counts[i] = (int64_t)fields[i].value;
    }
    stat->never_execed = (fields[FIELD_FLAGS].value & FLAG_FORKED_WITHOUT_EXEC) != 0;
    stat->virtual_bytes = fields[FIELD_VIRTUAL].value;
    stat->stack_address = fields[FIELD_STACK].value;
    return true;
}

bool process_stat_parse(const char *text, size_t size, struct process_stat *stat)
{
    /* The name may hold anything, parentheses too. */
    const char *opening = memchr(text, '(', size), *closing = memrchr(text, ')', size);

    *stat = (struct process_stat){0};
    if (!opening || !closing || closing < opening)
        return false;

    struct span before = {text, (size_t)(opening - text)};
    struct span after = {closing + 1, size - (size_t)(closing + 1 - text)};
    struct span state = scan_word(&after);
    if (!span_to_id(scan_word(&before), &stat->pid) || state.size != 1)
        return false;
    memcpy(stat->name, opening + 1, MIN_OF((size_t)(closing - opening - 1), sizeof stat->name - 1));
    stat->state = *state.start;
    return parse_numbers(after, stat);
}

/* Writes "PID/NAME" at the end of `space`, and returns where it starts. */
static const char *pid_path(char space[PID_PATH_CAPACITY], int32_t pid, const char *name)
{
    size_t size = strlen(name) + 1;
    char *path = memcpy(space + PID_PATH_CAPACITY - size, name, size);
    uint32_t digits = (uint32_t)pid;

    *--path = '/';
    do {
        *--path = (char)('0' + digits % 10);
        digits /= 10;
    } while (digits > 0);
    return path;
}

bool process_stat_read(int proc_fd, int32_t pid, struct process_stat *stat)
{
    char space[PID_PATH_CAPACITY], text[STAT_CAPACITY];
    /* libc's openat would be the probe's, which looks at each file. */
    size_t size = sys_read_file(proc_fd, pid_path(space, pid, "stat"), text, sizeof text);

    return size > 0 && process_stat_parse(text, size, stat);
}

bool process_is_being_killed(int proc_fd, int32_t pid)
{
    static const char label[] = "\nShdPnd:";
    char space[PID_PATH_CAPACITY], status[STATUS_CAPACITY];

    sys_read_file(proc_fd, pid_path(space, pid, "status"), status, sizeof status);

    const char *line = strstr(status, label);
    return line && (strtoull(line + strlen(label), NULL, 16) & SYS_SIGNAL_BIT(SIGKILL));
}

static void count_entry(void *context, int32_t id)
{
    (void)id;
    ++*(int64_t *)context;
}

int64_t process_count_fds(int proc_fd, int32_t pid)
{
    char space[PID_PATH_CAPACITY];
    const char *path = pid_path(space, pid, "fd");
    struct statfs filesystem;
    struct stat folder;
    int64_t count = 0;

    if (fstatat(proc_fd, path, &folder, 0) != 0)
        return UNMEASURED;
    /* Since Linux 6.2 the folder's size is the count, even where listing it is denied. */
    if (folder.st_size > 0 && fstatfs(proc_fd, &filesystem) == 0 &&
        filesystem.f_type == PROC_SUPER_MAGIC)
        return folder.st_size;
    return process_list(proc_fd, path, count_entry, &count) ? count : UNMEASURED;
}

bool process_list(int folder_fd, const char *name, void (*visit)(void *context, int32_t id),
                  void *context)
{
    _Alignas(struct dirent64) char entries[LISTING_CAPACITY];
    int fd = openat(folder_fd, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    long size;

    if (fd < 0)
        return false;
    while ((size = syscall(SYS_getdents64, fd, entries, sizeof entries)) > 0) {
        unsigned short length;

        for (const char *entry = entries; entry < entries + size; entry += length) {
            int32_t id;

            memcpy(&length, entry + offsetof(struct dirent64, d_reclen), sizeof length);
            if (span_to_id(span_of(entry + offsetof(struct dirent64, d_name)), &id))
                visit(context, id);
        }
    }
    close(fd);
    return size == 0;
}

static void note_highest(void *highest, int32_t fd)
{
    *(int *)highest = MAX_OF(*(int *)highest, fd);
}

bool process_close_all_fds(void)
{
    int highest = -1;

    if (SYS(close_range, 0, ~0U, UNSHARE_FIRST) == 0)
        return true;
    if (SYS(unshare, CLONE_FILES) == 0)
        process_list(AT_FDCWD, "/proc/thread-self/fd", note_highest, &highest);
    for (int fd = 0; fd <= highest; fd++)
        SYS(close, fd);
    return highest >= 0;
}
