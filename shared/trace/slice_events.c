#include "shared/trace/slice_events.h"

#include "shared/base/hash.h"
#include "shared/base/words.h"
#include "shared/model/paths.h"
#include "shared/trace/file_tables.h"
#include "shared/trace/layout.h"
#include "shared/trace/metadata_events.h"
#include "shared/trace/timing_events.h"
#include "shared/trace/unknown_events.h"

#include <stdlib.h>

/* With these limits on each list of paths, a slice that also has the longest command that Linux
 * allows stays within the reader's. The tables of files still hold every path. */
#define MOST_PATH_BYTES (12 * MIB)
#define MOST_PATHS 500000

static const char *const seen_names[] = {
    [SEEN_PROBE] = "probe",
    [SEEN_PARENT] = "parent",
    [SEEN_POLL] = "poll",
    [SEEN_KERNEL] = "kernel",
};

static void write_flag(struct json_writer *json, const char *key, bool is_set)
{
    if (is_set)
        json_write_bool(json, key, true);
}

static void write_life(struct json_writer *json, const struct program *program)
{
    event_write_ending(json, program->ending, program->status);
    write_flag(json, "exec", program->ending == ENDING_EXEC);
    write_flag(json, "unfinished", program->ending == ENDING_UNFINISHED);
    write_flag(json, "forked", program->forked);
    write_flag(json, "in_place", program->in_place);
    write_flag(json, "piped", program->piped);
    write_flag(json, "orphan", program->orphan);
    if (program->seen < ARRAY_LEN(seen_names))
        json_write_text(json, "seen", seen_names[program->seen]);
}

static void write_paths(struct json_writer *json, const char *key, const struct build *build,
                        const struct program *program, enum access_kind kind)
{
    struct paths paths = {0};

    paths_add(&paths, build, program, kind);
    if (paths.count == 0)
        return;
    paths_drop_repeats(&paths);
    json_begin_array(json, key);

    size_t count = 0;
    for (int64_t end = file_writer_size(json->out) + MOST_PATH_BYTES;
         count < MIN_OF(paths.count, MOST_PATHS) && file_writer_size(json->out) < end;)
        json_write_text(json, NULL, paths.items[count++]);
    json_end(json);
    if (count < paths.count)
        json_write_integer(json, kind == ACCESS_WRITE ? "outputs_left_out" : "inputs_left_out",
                           (int64_t)(paths.count - count));
    free(paths.items);
}

static void write_usage(struct json_writer *json, const struct program *program)
{
    if (program->point_count == 0)
        return;
    json_begin_array(json, "usage");
    for (uint32_t i = 0; i < program->point_count; i++) {
        json_begin_array(json, NULL);
        json_write_integer(json, NULL, program->points[i].time_us);
        json_write_integer(json, NULL, program->points[i].cpu_us);
        json_write_integer(json, NULL, program->points[i].rss_bytes);
        if (program->points[i].data_kib > 0) {
            json_write_integer(json, NULL, program->points[i].data_kib * KIB);
            json_write_integer(json, NULL, program->points[i].code_kib * KIB);
        }
        json_end(json);
    }
    json_end(json);
}

static void write_args(struct json_writer *json, const struct build *build, uint32_t index)
{
    const struct program *program = &build->programs.items[index];

    json_write_integer(json, "id", (int64_t)index + 1);
    if (program->parent != NO_PROGRAM)
        json_write_integer(json, "parent", (int64_t)program->parent + 1);
    event_write_amount(json, "pid", program->pid);
    json_write_text(json, "exe", program->exe);
    json_write_text(json, "cwd", program->cwd);
    json_write_text(json, "label", program->label);
    write_life(json, program);
    FOR_EACH_MEASURE (measure)
        event_write_amount(json, measure->key, measure_get(measure, program));
    write_paths(json, "outputs", build, program, ACCESS_WRITE);
    write_paths(json, "inputs", build, program, ACCESS_READ);
    write_usage(json, program);
    /* Viewers drop the metadata event, so the root repeats it. */
    if (build_starts_invocation(build, index))
        metadata_write(json, "metadata", build_origin(build, index));
    if (build->invocations.count > 0)
        json_write_integer(json, TRACE_INVOCATION_KEY, program->invocation + 1);
    event_write_command(json, "argv", program);
}

void slice_event_write(struct json_writer *json, const struct build *build, uint32_t index,
                       int64_t tid)
{
    const struct program *program = &build->programs.items[index];
    struct unknown_keys unknown = {0};

    if (program->unknown_keys != NO_UNKNOWN_KEYS)
        unknown = build->unknown.slices.items[program->unknown_keys];
    event_begin(json, program->name, TRACE_SLICE_CATEGORY, "X");
    event_write_place(json, trace_build_pid(build_host_of(build, index)), tid);
    json_write_integer(json, "ts", layout_start_us(program));
    json_write_integer(json, "dur", layout_end_us(program) - layout_start_us(program));
    unknown_write_members(json, unknown.of_event);
    json_begin_object(json, "args");
    write_args(json, build, index);
    unknown_write_members(json, unknown.of_args);
    event_end_with_args(json);
}

static int64_t slice_id(const struct node *node)
{
    if (node_is(node, NODE_STRING))
        return (int64_t)hash_bytes(node->text, node->size);
    if (node_is(node, NODE_REAL) && !node_is_whole(node))
        return (int64_t)hash_bytes(&node->real, sizeof node->real);
    return node_whole(node, NO_SLICE);
}

static bool read_command(struct trace_parser *parser, const struct node *args,
                         struct program *program)
{
    struct pool *pool = &parser->build->pool;
    const struct node *argv = node_get(args, "argv");

    program->exe = pool_intern(pool, node_text(node_get(args, "exe"), NULL));
    program->cwd = pool_intern(pool, node_text(node_get(args, "cwd"), NULL));
    program->label = pool_intern(pool, node_text(node_get(args, "label"), NULL));
    if (!argv) {
        program->argv = program->exe ? program->exe : program->name;
        program->argc = 1;
        return true;
    }
    if (!parser_check_texts(parser, argv))
        return false;
    buffer_truncate(&parser->scratch, 0);
    FOR_EACH_NODE (arg, argv) {
        buffer_append(&parser->scratch, arg->text, arg->size + 1);
    }
    program->argv = pool_copy(pool, parser->scratch.data, parser->scratch.size);
    program->argc = argv->size;
    return true;
}

static bool read_point_value(struct trace_parser *parser, const struct node *node, int64_t limit,
                             int64_t *value)
{
    *value = UNMEASURED;
    return (node_is_number(node) && node_number(node) < 0) ||
           parser_read_amount(parser, node, limit, value);
}

/* The fourth and fifth cells are optional, and ignored unless both are sizes. */
static void read_point_share(const struct node *item, struct usage_point *point)
{
    if (item->size < 5 || !node_is_number(item + 4) || !node_is_number(item + 5))
        return;

    double data_bytes = node_number(item + 4), code_bytes = node_number(item + 5);
    if (data_bytes >= KIB && code_bytes >= 0 && data_bytes + code_bytes <= (double)BOUND_BYTES) {
        point->data_kib = usage_point_kib((int64_t)data_bytes);
        point->code_kib = usage_point_kib((int64_t)code_bytes);
    }
}

static int compare_points(const void *left, const void *right)
{
    const struct usage_point *a = left, *b = right;

    return a->time_us != b->time_us ? COMPARE(a->time_us, b->time_us)
                                    : COMPARE(a->cpu_us, b->cpu_us);
}

static bool read_usage(struct trace_parser *parser, const struct node *usage,
                       struct program *program)
{
    if (!node_is(usage, NODE_ARRAY))
        return true;

    struct usage_point *points = pool_alloc(&parser->build->pool, usage->size, sizeof *points);
    FOR_EACH_NODE (item, usage) {
        struct usage_point *point = &points[program->point_count++];

        if (item->type != NODE_ARRAY || item->size < 3)
            return error_set(&parser->fault, "a point of \"usage\" is not [ts, cpu, rss]");
        if (!parser_read_amount(parser, item + 1, BOUND_TIME_US, &point->time_us) ||
            !read_point_value(parser, item + 2, BOUND_TIME_US, &point->cpu_us) ||
            !read_point_value(parser, item + 3, BOUND_BYTES, &point->rss_bytes))
            return false;
        read_point_share(item, point);
    }
    mem_sort(points, program->point_count, sizeof *points, compare_points);
    program->points = points;
    return true;
}

static bool read_measures(struct trace_parser *parser, const struct node *args,
                          struct program *program)
{
    FOR_EACH_MEASURE (measure)
        if (!parser_read_amount(parser, node_get(args, measure->key), bound_of_measure(measure),
                                measure_field(measure, program)))
            return false;
    return true;
}

static bool read_life(struct trace_parser *parser, const struct node *args, struct program *program)
{
    const char *seen = node_text(node_get(args, "seen"), "");
    enum ending ending = ENDING_UNKNOWN;
    int64_t pid = 0;
    int status = 0;

    if (node_is(node_get(args, "exec"), NODE_TRUE))
        ending = ENDING_EXEC;
    else if (node_is(node_get(args, "unfinished"), NODE_TRUE))
        ending = ENDING_UNFINISHED;
    if (!parser_read_ending(parser, args, &ending, &status) ||
        !parser_read_amount(parser, node_get(args, "pid"), INT32_MAX, &pid))
        return false;
    program->pid = (int32_t)pid;
    program->ending = (uint8_t)ending;
    program->status = (uint8_t)status;
    program->forked = node_is(node_get(args, "forked"), NODE_TRUE);
    program->in_place = node_is(node_get(args, "in_place"), NODE_TRUE);
    program->piped = node_is(node_get(args, "piped"), NODE_TRUE);
    program->orphan = node_is(node_get(args, "orphan"), NODE_TRUE);
    for (size_t i = 0; i < ARRAY_LEN(seen_names); i++)
        if (strcmp(seen, seen_names[i]) == 0)
            program->seen = (uint8_t)i;
    parser->says_in_place |= program->in_place;
    return true;
}

static bool read_times(struct trace_parser *parser, const struct node *event,
                       struct program *program)
{
    const struct node *start = node_get(event, "ts"), *length = node_get(event, "dur");
    int64_t length_us = 0;

    if (!start || !length)
        return error_set(&parser->fault, "a process slice has no \"%s\"", start ? "dur" : "ts");
    if (!parser_read_amount(parser, start, BOUND_TIME_US, &program->start_us) ||
        !parser_read_amount(parser, length, BOUND_TIME_US - program->start_us, &length_us))
        return false;
    program->end_us = program->start_us + length_us;
    return true;
}

static bool is_known_member(const struct node *member)
{
    return words_listed(member->key, "name cat ph pid tid ts dur args");
}

static bool is_known_arg(const struct node *arg)
{
    FOR_EACH_MEASURE (measure)
        if (strcmp(arg->key, measure->key) == 0)
            return true;
    return words_listed(arg->key,
                        "outputs_left_out inputs_left_out id parent pid exe cwd argv exit_code "
                        "signal exec unfinished forked label orphan "
                        "in_place piped seen outputs inputs usage metadata " TRACE_INVOCATION_KEY);
}

static void keep_unknown_keys(struct trace_parser *parser, const struct node *event,
                              struct program *program)
{
    struct unknown_keys keys = {unknown_members(parser, event, is_known_member),
                                unknown_members(parser, node_get(event, "args"), is_known_arg)};

    if (keys.of_event || keys.of_args) {
        program->unknown_keys = (uint32_t)parser->build->unknown.slices.count;
        *ARRAY_PUSH(&parser->build->unknown.slices) = keys;
    }
}

bool slice_event_read(struct trace_parser *parser, const struct node *event)
{
    struct build *build = parser->build;
    const struct node *args = node_get(event, "args");
    struct slice_link link = {slice_id(node_get(args, "id")), slice_id(node_get(args, "parent"))};
    struct program program = program_blank();

    /* Another tool may use the same category. */
    if (link.id == NO_SLICE)
        return !parser->has_metadata || error_set(&parser->fault, "a process slice has no \"id\"");
    if (build->programs.count == BOUND_PROGRAMS)
        return error_set(&parser->fault, "it is over the limit of 10,000,000 programs");
    program.name = pool_intern(&build->pool, node_text(node_get(event, "name"), ""));
    parser->lacks_names |= !*program.name;
    if (!read_times(parser, event, &program) || !read_command(parser, args, &program) ||
        !read_life(parser, args, &program) || !read_measures(parser, args, &program) ||
        !parser_read_invocation(parser, node_get(args, TRACE_INVOCATION_KEY),
                                &program.invocation) ||
        !file_tables_give(parser, link.id, args, &program) ||
        !read_usage(parser, node_get(args, "usage"), &program))
        return false;
    program.timings = timing_tables_find(parser, link.id);
    if (build->unknown.is_wanted)
        keep_unknown_keys(parser, event, &program);
    *ARRAY_PUSH(&build->programs) = program;
    *ARRAY_PUSH(&parser->links) = link;
    return true;
}
