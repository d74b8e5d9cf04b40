/* watched: one process that the poller follows, and what it tells the journal about it. */
#pragma once

#include "shared/journal/record.h"
#include "shared/proc/process.h"
#include "shared/proc/region.h"
#include "shared/sampling/footprint.h"
#include "shared/signal_safe/ticket.h"

/* Where the poller's records go. */
struct poll_writer {
    const struct ticket *ticket;
    struct record_origin origin;
    int journal_fd;
    struct region arguments, variables, file; /* room for what is read on the way */
};

struct watched {
    int32_t pid;           /* in the poller's own namespace */
    int stat_fd, statm_fd; /* negative if the file is not kept open */
    struct record_origin origin;
    int64_t start_ticks;
    int64_t born_ns;
    uint64_t program_mark;    /* changes when it calls exec; 0 until it has been sighted */
    struct process_stat stat; /* its last reading */
    bool is_fresh;            /* that reading is of this round of polling */
    struct footprint footprint;
    bool is_unplaced; /* its footprint is new, and not yet in a family */
    int64_t rss_bytes;
    int64_t fds; /* or UNMEASURED */
    int64_t counted_fds_ns;
    bool borrows_memory;           /* a vfork child shows its parent's as its own */
    int64_t cpu_ns, alive_ns;      /* by its CPU clock, and when that was last read */
    int64_t work_ns;               /* that CPU time, less the sampler thread's if it is the root */
    int64_t read_work_ns, read_ns; /* as of the last reading of /proc */
    uint64_t exe_mark;             /* the inode of its program, or else a hash of its name */
    bool silent;                   /* no probe tells of its children and its end */
    bool has_silent_parent;
    bool has_sampler;   /* the thread that watches it is one of its own */
    bool starts_others; /* it has had a child, or is a build tool */
    /* As of its last entry in the journal. */
    int64_t reported_ns, reported_ticks, reported_cpu_ns, reported_rss_bytes, reported_data_bytes;
    bool has_reaped;                     /* a child since then */
    int64_t detailed_ns;                 /* of the last that had its peak and its wait */
    int64_t live_wait_us, ended_wait_us; /* of its threads */
};

/* `parent` is NULL for the root and for an orphan. It was not born before `earliest_ns`. */
void watched_init(struct watched *watched, const struct process_stat *stat,
                  const struct watched *parent, uint32_t own_pid_space, int64_t earliest_ns);
/* Whether the process has the journal's path in its environment. */
bool watched_has_ticket(int32_t pid, struct poll_writer *writer);
/* Reads its CPU clock, which costs a tenth of reading /proc. False if it has none any more. */
bool watched_read_clock(struct watched *watched, int64_t now_ns);
/* Whether it has not run since its last reading, which therefore still holds. Most of a build's
 * processes only wait. */
bool watched_is_still(const struct watched *watched, int64_t now_ns);
/* False once it has ended. */
bool watched_read(struct watched *watched, int proc_fd, int64_t now_ns, struct process_stat *stat);
/* Takes in a new reading. If it is running a new program, writes a sighting. */
void watched_update(struct watched *watched, const struct process_stat *stat,
                    struct poll_writer *writer);
/* Brings its footprint up to the last reading. */
void watched_weigh(struct watched *watched, int proc_fd);
/* Fills `entry` and returns true if enough has changed since the last one. */
bool watched_report(struct watched *watched, int64_t now_ns, struct record_poll *entry);
/* For one that has ended: the same, if it has used CPU time or grown since. */
bool watched_report_last(const struct watched *watched, struct record_poll *entry);
void watched_close(struct watched *watched);
