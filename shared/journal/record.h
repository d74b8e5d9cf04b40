/* record: the layout of a journal, for its writers and its reader. Safe in the probe.
 *
 * A journal is records end to end, each appended by one write: a header, a fixed body, then a tail
 * of NUL-terminated texts or fixed entries. Journals outlive releases, so nothing here may change
 * its meaning. New types and new fields at the end of a body are fine: a reader skips what it does
 * not know, and takes missing fields as zero. */
#pragma once

#include "shared/base/hash.h"

#define JOURNAL_VERSION 1
#define RECORD_MAGIC UINT32_C(0xf5c14a50) /* its last two bytes never occur in UTF-8 */
#define RECORD_MAX_SIZE ((size_t)32 << 20)

/* A "command" in a tail is the executable's path, the working folder, then the arguments. */
enum record_type {
    /* By the root. Tail: tool, output, the user's metadata, boot id, own path, then a key and a
     * value for each item of metadata from a CI service. */
    RECORD_BEGIN = 1,
    RECORD_START = 2,       /* a program loaded the probe; tail: command */
    RECORD_FORK = 3,        /* by the child */
    RECORD_SPAWN = 4,       /* by the parent; tail: command, or nothing after clone */
    RECORD_EXEC = 5,        /* just before the call; tail: command */
    RECORD_EXEC_FAILED = 6, /* no body */
    RECORD_EXIT = 7,
    RECORD_WAIT = 8,       /* by the parent, or by the launcher */
    RECORD_SHELL = 9,      /* system or popen started a shell; tail: its command string */
    RECORD_SHELL_END = 10, /* body: record_wait */
    RECORD_PEAK = 11,      /* by a process that is about to kill another */
    RECORD_CONFINED = 12,  /* a seccomp filter will silence the writer; body: record_snapshot */
    RECORD_HOST = 13,      /* body: struct host */
    RECORD_COUNTER = 14,   /* names a counter; tail: name, category, unit */
    RECORD_SAMPLE = 15,    /* tail: record_value entries */
    RECORD_SIGHTING = 16,  /* polling found a process or a new program in it; tail: command */
    RECORD_POLL = 17,      /* no body; tail: record_poll entries */
    RECORD_SHARES = 30,    /* follows a poll; no body; tail: record_share entries */
    RECORD_WARNING = 18,   /* no body; tail: text */
    RECORD_PLACED = 19,    /* a trace was written while the root lived; no body; tail: its path */
    RECORD_FILE = 20,      /* tail: its absolute path, unless it was only read */
    /* The next five are described in stack_record.h. */
    RECORD_PROFILING = 21,
    RECORD_MODULE = 22,
    RECORD_CPU_SAMPLE = 23,
    RECORD_ALLOCATION = 24,
    RECORD_RELEASE = 25,
    /* A folder was renamed. No body; tail: its new path, and its old parent's path and old name. */
    RECORD_FOLDER_MOVED = 26,
    /* A read that was not held back for RECORD_READS. Body: record_file; tail: its absolute path.
     */
    RECORD_SOURCE = 27,
    /* By a scheduler or the root, after its start. Tail: the variable that gave `jobs`. */
    RECORD_SCHEDULER = 28,
    /* By GNU make. Tail: the target's name, then the 32-bit number of each target that it needs. */
    RECORD_TARGET = 40,
    RECORD_ACTION = 41, /* by the sampler; described in action_record.h */
    RECORD_READS = 42,  /* no body; tail: see file_list.h */
    RECORD_MISSES = 43, /* the same, for the last files that a failing program did not find */
    /* A file is about to be removed or overwritten. Body: record_file, whose `use` is 0 for a
     * removal; tail: its absolute path, if it may be older than the build. */
    RECORD_DISPLACED = 44,
    /* By GNU make. Tail: as for RECORD_READS, a rule's inputs and then its outputs. Their paths are
     * as make has them, and an absent one has no inode. */
    RECORD_RULE = 45,
    RECORD_STOP_REQUEST = 46, /* by the launcher, or by the root */
};

/* A pid means nothing without its namespace, which is known by its inode; 0 is the root's. */
struct record_process {
    int32_t pid;
    uint32_t pid_space;
};

struct record_origin {
    struct record_process self;
    struct record_process parent;
};

struct record_header {
    uint32_t magic;
    uint32_t checksum; /* of all that follows it in the record */
    uint32_t size;     /* of the whole record */
    uint16_t type;
    uint16_t body_size;
    struct record_origin origin;
    int64_t time_ns; /* the writer's monotonic clock, as are the times in bodies */
    int64_t wall_ns; /* shows when a time namespace has shifted that clock */
};

/* Totals since the process began, as getrusage and wait4 give them. */
struct record_usage {
    int64_t user_us, system_us;
    int64_t read_bytes, write_bytes;
    int64_t max_rss_bytes; /* starts from the parent's, and carries over exec */
};

/* In place of a wait, which only /proc tells, and at a price. */
#define WAIT_NEVER_SLEPT (-2) /* so it waited for as long as it did not run */
#define WAIT_NOT_READ (-3)    /* by a fork, whose wait counts for the program that it execs */

struct record_snapshot {
    struct record_usage self, children;
    int64_t peak_bytes; /* of the current program alone; or UNMEASURED */
    int64_t wait_us;    /* on the run queue; or one of the above, or UNMEASURED */
};

/* How the finished trace takes its name. */
enum placement {
    PLACE_REPLACE = 0,
    PLACE_KEEP_OLD = 1,  /* the one before becomes NAME.old.json */
    PLACE_NUMBERED = 2,  /* never overwrites */
    PLACE_AUTOMATIC = 3, /* beside the journal, and only if the root started a process */
};

/* How many automatic traces a folder may hold, and how many bytes of them. 0 is no limit. */
struct record_keep {
    int64_t count, bytes;
};

enum {
    RECORDS_EVERY_READ = 2, /* in `records_files`, where older probes wrote 1 */
};

struct record_begin {
    uint32_t version;
    uint16_t placement;
    uint16_t prune; /* the folder is ours, so old automatic traces may go */
    int64_t interval_ns;
    int64_t boot_ns; /* since boot, to tell the root from a later use of its pid */
    struct record_usage self, children; /* used before the build began */
    uint64_t records_files;
    uint64_t wants_stacks;
    struct record_keep keep;    /* the user's own limit */
    int64_t detail_limit_bytes; /* as in the ticket; 0 if there was none */
};

/* Identities of the files that a program has without opening them; 0 for one that the build cannot
 * have written. */
struct record_given {
    uint64_t program;
    uint64_t input, output; /* its standard streams */
};

struct record_start {
    struct record_usage self;
    struct record_given given;
    uint64_t output_pipe; /* the inode of its standard output, if that is a pipe; else 0 */
};

struct record_fork {
    int64_t begun_ns;
};

/* For RECORD_SPAWN and RECORD_EXEC. */
struct record_launch {
    int64_t begun_ns;
    int32_t child_pid;               /* spawn only */
    uint32_t silent;                 /* the program is not expected to report itself */
    struct record_snapshot snapshot; /* the caller's; for a spawn, only its memory */
    struct record_given given;       /* only for a silent program */
};

struct record_exit {
    int32_t status;        /* as from wait; -1 if unknown */
    uint32_t doubtful;     /* it signalled itself, and may yet live */
    int64_t start_cost_ns; /* the CPU time of the probe's constructor; 0 in a fork */
    struct record_snapshot snapshot;
};

struct record_wait {
    int32_t child_pid;
    int32_t status;
    uint32_t maybe_tracee; /* a debugger is also told of processes that are not its children */
    uint32_t unused;
    uint64_t shell;            /* RECORD_SHELL_END: the shell's token, in place of a pid */
    int64_t begun_ns;          /* RECORD_SHELL_END: `total` is of all children reaped since then */
    struct record_usage total; /* the child's, with the children that it reaped */
};

struct record_stop_request {
    int64_t signal;
};

struct record_shell {
    int64_t begun_ns;
    uint64_t token;
};

struct record_peak {
    int64_t pid;
    int64_t peak_bytes;
};

enum file_use {
    FILE_READ = 1, /* may be combined with the next */
    FILE_WRITTEN = 2,
    FILE_RENAMED = 4,
    FILE_LINKED = 8,
};

struct record_file {
    uint64_t id; /* a hash of its device, inode and time of birth; never 0 */
    uint64_t use;
    int64_t modified_ns, size;
    /* With its device; 0 from older probes. */
    uint64_t inode;
    uint64_t is_updated; /* it was opened to append, or to read and write what it held */
};

/* What a source is known by. */
static inline uint64_t record_file_version(const struct record_file *file)
{
    return file->inode ? hash_mix(hash_mix(hash_mix(0, file->inode), (uint64_t)file->modified_ns),
                                  (uint64_t)file->size)
                       : file->id;
}

enum jobserver_kind {
    JOBSERVER_NONE = 0,
    JOBSERVER_INHERITED = 1, /* a pipe, whose descriptors are open */
    JOBSERVER_NAMED = 2,     /* a FIFO */
    JOBSERVER_LOST = 3,      /* never recorded: a scheduler then goes by its default */
};

#define RECORD_ANY_JOBS INT32_MAX

struct record_scheduler {
    uint32_t cores;       /* in its affinity mask; 0 if unknown */
    int32_t jobs;         /* from its variables; 0 if none; if negative, so many fewer than cores */
    uint32_t jobserver;   /* enum jobserver_kind */
    uint32_t limits_load; /* its variables hold -l */
};

struct record_target {
    uint32_t number;   /* from 1, in each run of make */
    int32_t child_pid; /* that ran for it and has been reaped; 0 for a junction */
};

struct record_rule {
    int32_t child_pid; /* that ran for it and has been reaped */
    uint32_t output_count;
};

struct record_counter {
    uint32_t id;
    uint32_t is_integer;
};

struct record_sample {
    int64_t cost_ns; /* the sampler's CPU time since its last sample */
};

struct __attribute__((packed)) record_value {
    uint32_t id;
    double value;
};

struct record_sighting {
    struct record_origin subject;
    int64_t born_ns; /* up to a clock tick early */
    uint64_t never_execed;
    uint64_t bypasses_libc; /* it starts and reaps children where a probe cannot see, as Go does */
};

struct record_poll {
    struct record_process subject;
    uint32_t gone; /* if so, the rest is zero */
    uint32_t never_execed;
    int64_t user_us, system_us;
    int64_t child_user_us, child_system_us;
    int64_t rss_bytes;
    int64_t peak_bytes, wait_us; /* or UNMEASURED */
};

/* What a polled process adds to the build's memory; see struct usage_point. */
struct record_share {
    struct record_process subject;
    int64_t rss_bytes; /* as in its entry of the poll */
    int64_t data_bytes, code_bytes;
};

static inline uint32_t record_checksum(const char *record, size_t size)
{
    const size_t skipped = offsetof(struct record_header, size);

    return (uint32_t)hash_bytes(record + skipped, size - skipped);
}
