/* parser: the state that the readers of each kind of event share. reader.h is the way in.
 * A function that returns false has said in `fault` what is wrong with the event. */
#pragma once

#include "shared/model/bounds.h"
#include "shared/trace/event.h"
#include "shared/trace/scanner.h"

/* A slice's `id` and `parent`: the number, or the hash of the string. */
struct slice_link {
    int64_t id, parent;
};

#define NO_SLICE INT64_MIN

/* What the tables of files say of the slice with that id, which comes later. */
struct file_use_row {
    int64_t id;
    uint32_t first_access, access_count;
};

/* The reads and then the misses of the slice with that id, until its last row has come. */
struct unpacked_reads {
    int64_t id;
    ARRAY(uint32_t) files;
    uint32_t miss_count;
    bool is_rule; /* they are the inputs and then the outputs of its rule */
};

struct trace_parser {
    struct build *build;
    ARRAY(struct slice_link) links;       /* one for each program */
    struct map counter_by_name;           /* by invocation_key */
    ARRAY(const char *) texts;            /* the profile's */
    ARRAY(int64_t) sampled_ids;           /* of the slices that its samples name */
    ARRAY(int64_t) declared_ids;          /* of the slices that the declared tables name */
    ARRAY(struct file_use_row) file_uses; /* in order of id */
    struct map reads_by_id;               /* of a slice: an index in the build's `read_sets` */
    struct unpacked_reads reads;
    ARRAY(const char *) timing_names;
    ARRAY(struct timings *) timings;
    struct map timings_by_id; /* of a slice: an index in `timings` */
    struct map file_by_path;  /* by invocation_key; only for slices that have no row */
    size_t programs_in_file_by_path;
    bool has_lost_file_tables;
    bool ignores_file_tables, ignores_declared_tables;
    struct buffer scratch;
    struct file_writer *into_scratch; /* NULL until it is needed */
    struct error fault;
    size_t early_point_count; /* of counters, with a negative time */
    bool has_metadata, has_summary;
    bool says_in_place, says_files, says_complete;
    bool lacks_names, has_other_slices;
};

/* Reads which invocation of a merged trace an event belongs to. */
bool parser_read_invocation(struct trace_parser *parser, const struct node *id,
                            uint16_t *invocation);
/* True for an array of strings, and for none. */
bool parser_check_texts(struct trace_parser *parser, const struct node *list);
/* Reads a whole number from 0 to `limit`. An absent one leaves `amount` as it was. */
bool parser_read_amount(struct trace_parser *parser, const struct node *node, int64_t limit,
                        int64_t *amount);
/* Reads `exit_code` or `signal`. With neither, both results stay as they were. */
bool parser_read_ending(struct trace_parser *parser, const struct node *args, enum ending *ending,
                        int *status);
/* Once every event is read: gives the model its invariants, and works out what the trace did not
 * say. */
void parser_settle(struct trace_parser *parser, bool cut_short);
void parser_free(struct trace_parser *parser);
