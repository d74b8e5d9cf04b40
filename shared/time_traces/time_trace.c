#include "shared/time_traces/time_trace.h"

#include "shared/signal_safe/chars.h"
#include "shared/trace/event_list.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define LONGEST_US (INT64_C(1) << 35)

enum {
    MAX_EVENTS = 4000000,
    MAX_TEXT_BYTES = 2000,
};

struct reader {
    struct time_trace *trace;
    struct scanner scanner;
    ARRAY(size_t) open; /* events that have begun, as headers do from Clang 19 on */
    bool is_too_large;
};

static const char *keep_text(struct time_trace *trace, const struct node *node)
{
    char cut[MAX_TEXT_BYTES + 1] = "";

    if (!node_is(node, NODE_STRING) || node->size <= MAX_TEXT_BYTES)
        return pool_intern(&trace->pool, node_text(node, ""));
    return pool_intern(&trace->pool, memcpy(cut, node->text, MAX_TEXT_BYTES));
}

static int64_t time_of(const struct node *event, const char *key)
{
    const struct node *node = node_get(event, key);
    double us = node_is_number(node) ? node_number(node) : 0;

    return us > 0 && us < (double)LONGEST_US ? (int64_t)us : 0;
}

static bool is_of_main_thread(const struct node *event)
{
    int64_t pid = node_whole(node_get(event, "pid"), -1);
    int64_t tid = node_whole(node_get(event, "tid"), -1);

    /* Before version 11 the pid was 1, and the main thread 0. */
    return pid >= 0 && (tid == pid || tid == 0);
}

static bool visit_event(void *context, const struct node *event)
{
    struct reader *reader = context;
    struct time_trace *trace = reader->trace;
    const char *phase = node_text(node_get(event, "ph"), "");
    const char *total = chars_after(node_text(node_get(event, "name"), ""), "Total ");
    int64_t start_us = time_of(event, "ts"), end_us = start_us + time_of(event, "dur");

    if (total) {
        *ARRAY_PUSH(&trace->totals) =
            (struct time_event){pool_intern(&trace->pool, total), "", 0, end_us};
    } else if (*phase == 'e' && reader->open.count > 0) {
        struct time_event *begun = &trace->events.items[reader->open.items[--reader->open.count]];

        begun->end_us = MAX_OF(start_us, begun->start_us);
    } else if ((*phase == 'X' || *phase == 'b') && is_of_main_thread(event)) {
        if (*phase == 'b')
            *ARRAY_PUSH(&reader->open) = trace->events.count;
        *ARRAY_PUSH(&trace->events) = (struct time_event){
            keep_text(trace, node_get(event, "name")),
            keep_text(trace, node_get(node_get(event, "args"), "detail")), start_us, end_us};
    }
    reader->is_too_large = trace->events.count + trace->totals.count > MAX_EVENTS ||
                           scanner_offset(&reader->scanner) > TIME_TRACE_MAX_BYTES;
    return !reader->is_too_large;
}

static void visit_wrapper(void *context, const char *key, const struct node *value)
{
    struct reader *reader = context;

    if (strcmp(key, "beginningOfTime") == 0 && node_whole(value, 0) > 0)
        reader->trace->start_time_us = node_whole(value, 0);
}

static int compare_events(const void *left, const void *right)
{
    const struct time_event *a = left, *b = right;

    return a->start_us != b->start_us ? COMPARE(a->start_us, b->start_us)
                                      : COMPARE(b->end_us, a->end_us);
}

static bool has_outermost_event(const struct time_trace *trace)
{
    for (size_t i = 0; i < trace->events.count; i++)
        if (chars_after(trace->events.items[i].name, "Execute")) /* Compiler or Linker */
            return true;
    return false;
}

static enum time_trace_fault read_stream(struct reader *reader)
{
    struct time_trace *trace = reader->trace;
    struct event_list list = {&reader->scanner, visit_event, visit_wrapper, .context = reader};
    bool is_empty = scanner_peek(&reader->scanner) == SCAN_END;
    bool is_closed = !is_empty && event_list_walk(&list);

    if (reader->is_too_large)
        return TIME_TRACE_TOO_LARGE;
    if (is_empty || (!is_closed && list.was_found && !reader->scanner.fault))
        return TIME_TRACE_CUT;
    mem_sort(trace->events.items, trace->events.count, sizeof *trace->events.items, compare_events);
    return is_closed && has_outermost_event(trace) ? TIME_TRACE_WHOLE : TIME_TRACE_FOREIGN;
}

enum time_trace_fault time_trace_read(const char *path, struct time_trace *trace)
{
    struct reader reader = {.trace = trace};
    struct stat info;

    *trace = (struct time_trace){0};
    /* Opening a device or a FIFO may have effects. */
    if (stat(path, &info) != 0 || !S_ISREG(info.st_mode))
        return TIME_TRACE_MISSING;
    if (info.st_size > TIME_TRACE_MAX_BYTES)
        return TIME_TRACE_TOO_LARGE;

    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return TIME_TRACE_MISSING;
    scanner_open(&reader.scanner, fd);

    enum time_trace_fault fault = read_stream(&reader);
    scanner_close(&reader.scanner);
    free(reader.open.items);
    return fault;
}

void time_trace_free(struct time_trace *trace)
{
    free(trace->events.items);
    free(trace->totals.items);
    pool_free(&trace->pool);
}
