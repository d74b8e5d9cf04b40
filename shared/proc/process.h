/* process: the files of one process in /proc. A process that has gone is normal: readers return
 * false. Under the same rules as machine.h: no malloc, stdio streams, opendir or locale. */
#pragma once

#include "shared/base/common.h"

struct process_stat {
    int32_t pid;
    int32_t parent_pid;
    char name[64]; /* raw bytes */
    char state;
    bool never_execed; /* still a copy of the process that forked it */
    int64_t threads;
    int64_t minor_faults;                         /* its own, since it was forked */
    int64_t user_ticks, system_ticks;             /* its own, for all threads */
    int64_t child_user_ticks, child_system_ticks; /* of the children that it has reaped */
    int64_t start_ticks;                          /* since boot */
    uint64_t virtual_bytes;
    int64_t rss_pages;
    uint64_t stack_address; /* changes with each exec; 0 for another user's process */
};

/* `text` holds `size` bytes of PID/stat, followed by a NUL. */
bool process_stat_parse(const char *text, size_t size, struct process_stat *stat);
/* `proc_fd` is an open /proc folder. */
bool process_stat_read(int proc_fd, int32_t pid, struct process_stat *stat);
/* The number of its open descriptors; UNMEASURED if they cannot be counted. */
int64_t process_count_fds(int proc_fd, int32_t pid);
/* Calls `visit` for each entry of the folder `name` under `folder_fd` that is a number: the
 * processes of ".", the threads of "PID/task". False if the folder cannot be read. */
bool process_list(int folder_fd, const char *name, void (*visit)(void *context, int32_t id),
                  void *context);
/* Gives the calling thread an empty descriptor table of its own. */
bool process_close_all_fds(void);
/* Whether it has been sent SIGKILL, and has not yet ended. */
bool process_is_being_killed(int proc_fd, int32_t pid);
