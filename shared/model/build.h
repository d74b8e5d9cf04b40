/* build: the model of one recorded build. A journal is assembled into it, a trace is written from
 * it, and every answer is a function of it.
 *
 * Times are microseconds since the start of the trace. Any measure may be UNMEASURED. Text is raw
 * bytes from the build, with secrets already masked: whoever shows it must escape it. The build's
 * pool owns everything that its members point to. */
#pragma once

#include "shared/base/pool.h"
#include "shared/model/counter.h"
#include "shared/model/declared.h"
#include "shared/model/files.h"
#include "shared/model/host.h"
#include "shared/model/lanes.h"
#include "shared/model/profile.h"
#include "shared/model/program.h"
#include "shared/model/unknown.h"

struct metadata_item {
    const char *key;
    const char *value;
};

/* A build may handle the signal and exit as it likes, so its ending need not show this. */
struct stop_request {
    int signal; /* 0 if none was seen */
    int64_t time_us;
};

struct invocation;

struct build {
    struct pool pool;
    int64_t start_time_ns; /* since the epoch */
    int64_t end_us;
    struct host host;
    ARRAY(struct metadata_item) metadata; /* the user's own, with unique keys */
    /* In order of start, so the first is the root, whose argv and cwd are the build's. A program's
     * id in the trace is its index plus one. Empty for a trace of counters alone. Merged traces
     * have several roots. */
    ARRAY(struct program) programs;
    ARRAY(struct invocation) invocations; /* in order of start; empty unless merged */
    uint32_t host_count;                  /* of the invocations */
    ARRAY(struct file) files;
    ARRAY(struct access) accesses; /* each program's together, in order of time */
    ARRAY(struct read_set) read_sets;
    struct declared declared;
    ARRAY(struct counter) counters;
    struct unknown unknown;
    struct profile profile;
    struct lanes lanes;
    ARRAY(const char *) warnings;
    enum ending ending; /* of the root process: exit, signal or unknown */
    int status;
    struct stop_request stop_request; /* the last one; in a merged build, see the invocations */
    bool has_files;                   /* file use was recorded */
    bool has_reads;        /* with every read, miss and replaced file, in each invocation */
    bool complete;         /* the end of the build was seen */
    bool is_cut_short;     /* its end is missing as its file ends early or still grows */
    bool file_ends_early;  /* the one that it was just read from; never written */
    const char *omission;  /* why a trace of its folder was left out, or NULL; never written */
    double cpu_attributed; /* 0 to 1; negative if unmeasured */
    int64_t overhead_cpu_us;
};

/* One invocation in a merged build. */
struct invocation {
    /* All that it said of itself: start time, length, host, metadata, ending, warnings and
     * counters, on its own clock. Its programs and stacks are in the merged build. */
    struct build own;
    int64_t start_us; /* on the merged build's clock */
    int64_t cpu_us;
    uint32_t root; /* its first program, or NO_PROGRAM */
    uint32_t program_count;
    uint32_t host; /* hosts go by name, and are numbered from 0 in order of first start */
};

void build_init(struct build *build);
void build_free(struct build *build);
/* Adds a warning, unless the same one is there. */
void build_warn(struct build *build, const char *format, ...) PRINTF_LIKE(2, 3);
/* Adds the key, or replaces its value. */
void build_set_metadata(struct build *build, const char *key, const char *value);
/* The key's value, or NULL. */
const char *build_find_metadata(const struct build *build, const char *key);
/* Adds the items of "K:V,K:V". An item is split at its first colon, and dropped if it has none. */
void build_parse_metadata(struct build *build, const char *list);
/* Adds a file of which only the path is known, and returns its index. The path is not copied. */
uint32_t build_add_file(struct build *build, const char *path);
/* A program's accesses must be added one after the other. */
void build_add_access(struct build *build, struct program *program, struct access access);
/* Adds a set for a program's `reads`, and returns its index. `files` has `count` reads and then
 * the misses, which become absent files. */
uint32_t build_add_reads(struct build *build, const uint32_t *files, uint32_t count,
                         uint32_t miss_count);
/* The same without misses. */
uint32_t build_add_sources(struct build *build, const uint32_t *files, uint32_t count);
/* Adds the files of a rule to a program's `reads`, which may be NO_READS: `input_count` inputs
 * and then the outputs. */
void build_add_rule(struct build *build, uint32_t *reads, const uint32_t *files,
                    uint32_t input_count, uint32_t output_count);
/* NULL if there is none. */
const struct counter *build_find_counter(const struct build *build, const char *name);
/* The pointer is valid until the next counter is added. */
struct counter *build_add_counter(struct build *build, const struct counter_kind *kind);
/* Copies all that `source` says of itself, but for programs, stacks, lanes and invocations. Its
 * counters are left empty. */
void build_take_facts(struct build *build, struct build *source);
/* Has the host, start time, metadata and ending of the invocation that the program ran in: its
 * invocation's `own`, or the build itself if that is not merged. */
const struct build *build_origin(const struct build *build, uint32_t program);
/* Whether it ended by a signal, or with an exit code other than 0. */
bool build_failed(const struct build *build);
/* Whether it is the first program of its invocation. */
bool build_starts_invocation(const struct build *build, uint32_t program);
/* The number of the program's host; 0 unless merged. */
uint32_t build_host_of(const struct build *build, uint32_t program);

/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared */
#define FOR_EACH_ACCESS(name, build, program)                                            \
    for (const struct access *name = build_first_access(build, program),                 \
                             *name##_end = name ? name + (program)->access_count : NULL; \
         name != name##_end; name++)
/* In these, `name.file` is the file. */
#define FOR_EACH_READ(name, build, program)                                       \
    for (struct file_cursor name = read_set_reads(program_reads(build, program)); \
         file_cursor_next(&name);)
#define FOR_EACH_MISS(name, build, program)                                        \
    for (struct file_cursor name = read_set_misses(program_reads(build, program)); \
         file_cursor_next(&name);)
#define FOR_EACH_RULE_INPUT(name, build, program)                                \
    for (struct file_cursor name = read_set_reads(program_rule(build, program)); \
         file_cursor_next(&name);)
#define FOR_EACH_RULE_OUTPUT(name, build, program)                                \
    for (struct file_cursor name = read_set_misses(program_rule(build, program)); \
         file_cursor_next(&name);)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline const struct access *build_first_access(const struct build *build,
                                                      const struct program *program)
{
    return program->access_count > 0 ? build->accesses.items + program->first_access : NULL;
}

/* Each gives an empty set if it has none. */
struct read_set program_reads(const struct build *build, const struct program *program);
struct read_set program_rule(const struct build *build, const struct program *program);
