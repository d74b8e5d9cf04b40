#include "shared/trace/unknown_events.h"

#include <math.h>

/* Nodes lie in the order of their text, so this needs no recursion. */
static void write_node(struct json_writer *json, const struct node *top)
{
    const struct node *open[SCAN_MAX_DEPTH];
    size_t depth = 0;

    for (const struct node *node = top; node < top + top->span; node++) {
        const char *key = depth == 0 || open[depth - 1]->type == NODE_OBJECT ? node->key : NULL;

        if (node->type == NODE_OBJECT || node->type == NODE_ARRAY) {
            (node->type == NODE_OBJECT ? json_begin_object : json_begin_array)(json, key);
            open[depth++] = node;
        } else if (node->type == NODE_STRING) {
            json_write_text(json, key, node->text);
        } else if (node->type == NODE_INTEGER) {
            json_write_integer(json, key, node->integer);
        } else if (node->type == NODE_REAL) {
            json_write_real(json, key, node->real);
        } else {
            json_write_raw(json, key,
                           node->type == NODE_NULL   ? "null"
                           : node->type == NODE_TRUE ? "true"
                                                     : "false");
        }
        for (; depth > 0 && open[depth - 1] + open[depth - 1]->span == node + 1; depth--)
            json_end(json);
    }
}

const char *unknown_members(struct trace_parser *parser, const struct node *object,
                            bool (*is_known)(const struct node *member))
{
    if (!parser->build->unknown.is_wanted || !node_is(object, NODE_OBJECT))
        return NULL;
    if (!parser->into_scratch)
        parser->into_scratch = file_writer_into(&parser->scratch);

    struct json_writer json = {.out = parser->into_scratch, .depth = 1};
    buffer_truncate(&parser->scratch, 0);
    FOR_EACH_NODE (member, object)
        if (!is_known(member))
            write_node(&json, member);
    file_writer_flush(json.out);
    return json.has_items
               ? pool_copy(&parser->build->pool, parser->scratch.data, parser->scratch.size)
               : NULL;
}

void unknown_write_members(struct json_writer *json, const char *members)
{
    if (members)
        json_write_raw(json, NULL, members);
}

static bool is_time(const struct node *node)
{
    return node_is_number(node) && node_number(node) >= 0 &&
           node_number(node) <= (double)BOUND_TIME_US;
}

static bool is_pid(const struct node *node)
{
    return node_whole(node, -1) >= 0;
}

static bool is_changed_by_merge(const struct node *member)
{
    return (strcmp(member->key, "ts") == 0 && is_time(member)) ||
           (strcmp(member->key, "pid") == 0 && is_pid(member)) ||
           strcmp(member->key, TRACE_INVOCATION_KEY) == 0;
}

bool unknown_event_read(struct trace_parser *parser, const struct node *event)
{
    const struct node *time = node_get(event, "ts"), *pid = node_get(event, "pid");
    struct unknown_event kept = {
        .members = unknown_members(parser, event, is_changed_by_merge),
        .time_ns = is_time(time) ? llround(node_number(time) * NS_PER_US) : UNMEASURED,
        .pid = is_pid(pid) ? node_whole(pid, 0) : UNMEASURED,
    };

    if (!kept.members)
        return true;
    if (!parser_read_invocation(parser, node_get(event, TRACE_INVOCATION_KEY), &kept.invocation))
        parser->fault = (struct error){0}; /* the key is someone else's */
    *ARRAY_PUSH(&parser->build->unknown.events) = kept;
    return true;
}

/* An event that is drawn beside a host's lanes or counters stays beside them. The model has it as
 * if that were the only host. */
static int64_t pid_shift(const struct build *build, const struct unknown_event *event)
{
    uint32_t host =
        build->invocations.count > 0 ? build->invocations.items[event->invocation].host : 0;

    return trace_build_pid(host) - TRACE_BUILD_PID;
}

static bool is_our_group(int64_t pid)
{
    return pid == TRACE_SYSTEM_PID || pid == TRACE_BUILD_PID;
}

void unknown_events_settle(struct build *build)
{
    for (size_t i = 0; i < build->unknown.events.count; i++) {
        struct unknown_event *event = &build->unknown.events.items[i];

        if (is_our_group(event->pid - pid_shift(build, event)))
            event->pid -= pid_shift(build, event);
    }
}

void unknown_events_write(struct json_writer *json, const struct build *build)
{
    for (size_t i = 0; i < build->unknown.events.count; i++) {
        const struct unknown_event *event = &build->unknown.events.items[i];

        json_begin_object(json, NULL);
        unknown_write_members(json, event->members);
        event_write_amount(json, "pid",
                           event->pid + (is_our_group(event->pid) ? pid_shift(build, event) : 0));
        if (event->time_ns != UNMEASURED)
            event_write_time(json, "ts", event->time_ns);
        if (build->invocations.count > 0)
            json_write_integer(json, TRACE_INVOCATION_KEY, event->invocation + 1);
        json_end(json);
    }
}
