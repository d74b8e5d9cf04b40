/* state: what the files of this folder share while they read a journal.
 *
 * Records are taken in the order of the file, which keeps cause before effect for any one process.
 * Between processes it does not: a child may report before its parent's record of the spawn. So
 * programs learn their parents only at the end. Times are microseconds since the build began. */
#pragma once

#include "shared/assembly/assemble.h"
#include "shared/assembly/folder_moves.h"
#include "shared/assembly/stacks.h"
#include "shared/base/buffer.h"
#include "shared/journal/reader.h"

#define NO_PROCESS UINT32_MAX
/* No time or size from a journal is taken to be larger, so sums of a few cannot overflow. */
#define ASSEMBLY_MAX_VALUE (INT64_C(1) << 52)

/* A command in a record's tail. It points into the record. */
struct command_text {
    const char *exe, *cwd, *argv;
    size_t argv_size;
    uint32_t argc;
};

/* An exec that may yet fail. */
struct pending_exec {
    struct record_launch launch;
    int64_t time_us;
    size_t tail_size;
    char tail[];
};

/* A child whose pid its parent's records do not give. For example, system("cc a.c") records only
 * its command, and the shell only its own start; the two are paired when the call ends. The first
 * process of a pid namespace is the other kind: it calls itself 1, and its parent does not. */
struct unpaired_child {
    uint32_t process;
    bool is_shell;
    uint64_t command_hash;
};

/* A call of system or popen whose shell has not ended. */
struct shell_call {
    uint64_t token;
    uint64_t command_hash;
    int64_t begun_us;
};

/* The running totals and open questions of a process. When its end is known it is "settled": the
 * totals go to its last program, and the account is freed. */
struct account {
    struct record_usage used, used_before; /* its own so far, and before its current program */
    int64_t wait_us, wait_before_us;
    bool never_slept;                    /* its current program, as far as that has told */
    bool waited_before;                  /* for an unknown time, which `wait_us` includes */
    bool measured;                       /* `used` has had a reading for the current program */
    struct record_usage children;        /* of those that it has reaped */
    struct record_usage children_polled; /* the same, in the kernel's ticks */
    int64_t last_reap_us;
    int64_t peak_bytes;
    int64_t inherited_rss_bytes; /* a larger ru_maxrss is the current program's own */
    int64_t last_seen_us;
    int64_t polls_count_from_us; /* earlier ones may be of the program before; or UNMEASURED */
    bool silent; /* the current program will write no records: it is static, for example */
    bool exited, exit_doubtful, gone;
    int exit_status;
    int64_t exit_us, gone_us;
    struct pending_exec *pending;
    ARRAY(struct usage_point) points;
    ARRAY(struct unpaired_child) unpaired;
    ARRAY(struct shell_call) shell_calls;
};

/* Until the end, the `parent` of a process's first program holds the process's index. */
struct process {
    struct account *account; /* NULL once settled */
    int64_t born_us;
    int64_t end_us;
    uint32_t parent;
    uint32_t program; /* its latest; NO_PROGRAM if it is known only as someone's parent */
    int32_t pid;
    uint32_t output_pipe; /* as its latest program began; 0 if none */
    bool began_as_fork;   /* until its first program began, it ran its parent's */
    bool reaped;
    bool bypasses_libc; /* as in its last sighting */
};

struct file_users {
    uint32_t last_writer, last_reader; /* programs */
    uint32_t opener;                   /* the process that last opened it for writing */
    uint32_t moves_before;             /* how many folders had moved when it got its path */
    bool is_wanted;                    /* a file that was only removed is left out */
};

/* The files of one record of reads, of misses or of a rule. */
struct read_batch {
    uint32_t program;
    uint32_t number; /* how many came before it */
    struct read_set files;
    bool is_rule;
};

/* Until the end, the build's accesses are in the journal's order, and on the build's clock. */
struct file_tracking {
    ARRAY(struct file_users) users; /* by file */
    ARRAY(uint32_t) accessors;      /* by access: its program */
    struct map by_identity;         /* of the files that the build wrote */
    struct map source_by_version;
    struct map displaced_by_path; /* the sources that were removed or overwritten */
    struct map absent_by_path;
    ARRAY(struct read_batch) batches;
    struct pool batch_pool;
    struct folder_moves moves;
};

struct assembly {
    struct journal_reader reader;
    const char *path;
    struct build *build;
    struct journal_facts facts;
    ARRAY(struct process) processes; /* the first is the root */
    struct map process_by_pid;       /* the latest to have had it */
    struct map counter_by_id;
    struct map target_by_number; /* and by the program of its make */
    struct file_tracking files;
    struct stacks stacks;
    struct buffer scratch;
    struct record_process root;
    int64_t origin_ns;      /* the monotonic time at which the build began */
    int64_t wall_offset_ns; /* the wall clock less the monotonic one */
    int64_t shift_ns;       /* of the current record's clock, by a time namespace */
    int64_t now_us;         /* of the current record */
    int64_t latest_us;
    struct record_usage root_before, root_children_before;
    int64_t kernel_cpu_us; /* the kernel's total for the root and all it reaped; or UNMEASURED */
    int64_t sampler_in_root_us, sampler_us;
    ARRAY(int64_t) start_costs_ns;
    ARRAY(uint64_t) action_words;                   /* see actions.c */
    size_t process_record_count, file_record_count; /* written by probes */
    size_t confined_count;
};

static inline int64_t assembly_bounded(int64_t value)
{
    return MIN_OF(MAX_OF(value, 0), ASSEMBLY_MAX_VALUE);
}

/* For a time in the current record. */
static inline int64_t assembly_time_us(const struct assembly *assembly, int64_t time_ns)
{
    uint64_t since_origin_ns =
        (uint64_t)time_ns - (uint64_t)assembly->shift_ns - (uint64_t)assembly->origin_ns;

    return assembly_bounded((int64_t)since_origin_ns / NS_PER_US);
}

/* For a time in the current record's body, which is never later than the record. */
static inline int64_t assembly_past_us(const struct assembly *assembly, int64_t time_ns)
{
    return MIN_OF(assembly_time_us(assembly, time_ns), assembly->now_us);
}

/* Each takes the records that it knows, and ignores the rest. */
void probe_records_apply(struct assembly *assembly, struct record *record);
void child_records_apply(struct assembly *assembly, struct record *record);
void sampler_records_apply(struct assembly *assembly, struct record *record);
/* Comes last, as it also learns from what the others made of a record. */
void stack_records_apply(struct assembly *assembly, struct record *record);
/* Gives samples to their programs. It comes after totals_fill and before tree_arrange. */
void stack_records_store(struct assembly *assembly);
/* Gives each program its parent and puts them in order, once every process is settled. */
void tree_arrange(struct assembly *assembly);
/* Works out the build's ending, totals and warnings. It comes before tree_arrange. */
void totals_fill(struct assembly *assembly);
