#include "shared/time_traces/digest.h"

#include "shared/base/hash.h"
#include "shared/base/path.h"
#include "shared/base/ranking.h"
#include "shared/base/words.h"
#include "shared/signal_safe/chars.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_SPANS = 20,
    SPAN_SHARE = 50, /* a span is at least one part in so many of the whole */
    MOST_SPAN_NAME_BYTES = 80,
    MOST_TEMPLATE_NAME_BYTES = 300,
    MOST_LINKER_PHASES = 12,
};

struct sum {
    struct timing timing;
    int64_t counted_until_us; /* so that an event inside one of the same name is not added */
};

struct summer {
    struct digester *digester;
    const struct program *program;
    ARRAY(struct sum) sums;
    struct map sum_by_key;
    ARRAY(struct time_event) headers; /* that enclose the event at hand, with their real paths */
    int64_t function_until_us;
    struct buffer text;
};

/* The name may be in any pool. */
static struct timing *add_to_sum(struct summer *summer, enum timing_kind kind, const char *name,
                                 const struct time_event *event)
{
    uint64_t key = hash_mix(hash_mix(0, (uintptr_t)name), kind);
    uint32_t index = map_get(&summer->sum_by_key, key);

    if (index >= summer->sums.count) { /* MAP_ABSENT */
        map_put(&summer->sum_by_key, key, index = (uint32_t)summer->sums.count);
        ARRAY_PUSH(&summer->sums)->timing = (struct timing){name, .kind = (uint8_t)kind};
    }

    struct sum *sum = &summer->sums.items[index];
    sum->timing.count++;
    sum->timing.length_us +=
        MAX_OF(event->end_us - MAX_OF(event->start_us, sum->counted_until_us), 0);
    sum->counted_until_us = MAX_OF(sum->counted_until_us, event->end_us);
    return &sum->timing;
}

static const char *keep_text(struct summer *summer, struct pool *pool)
{
    return pool_intern(pool, buffer_text(&summer->text));
}

/* Clang spells a header as it found it, such as /usr/bin/../lib/gcc/12/../../../include/x.h. */
static const char *real_path(struct summer *summer, const char *spelling)
{
    struct digester *digester = summer->digester;
    const char *folder = *spelling != '/' && summer->program->cwd ? summer->program->cwd : "";
    char real[PATH_MAX];

    buffer_truncate(&summer->text, 0);
    buffer_printf(&summer->text, "%s%s%s", folder, *folder ? "/" : "", spelling);

    uint64_t key = hash_bytes(summer->text.data, summer->text.size);
    uint32_t index = map_get(&digester->real_by_spelling, key);
    if (index == MAP_ABSENT) {
        bool exists = realpath(summer->text.data, real);

        if (!exists)
            path_resolve(&summer->text, summer->program->cwd, spelling);
        index = pool_intern_index(&digester->pool, exists ? real : summer->text.data);
        map_put(&digester->real_by_spelling, key, index);
    }
    return digester->pool.interned.items[index];
}

static void add_header(struct summer *summer, struct time_event event)
{
    while (summer->headers.count > 0 &&
           summer->headers.items[summer->headers.count - 1].end_us <= event.start_us)
        summer->headers.count--;
    event.detail = real_path(summer, event.detail);
    add_to_sum(summer, TIMING_PHASE, PHASE_HEADERS, &event);

    struct timing *header = add_to_sum(summer, TIMING_HEADER, event.detail, &event);
    if (header->count == 1 && summer->headers.count > 0)
        header->includer = summer->headers.items[summer->headers.count - 1].detail;
    *ARRAY_PUSH(&summer->headers) = event;
}

/* The length of "operator<<" or its like at the start of the text; 0 if there is none. In
 * operator<<char> the second sign opens the arguments. */
static size_t operator_length(const char *text)
{
    const char *rest = chars_after(text, "operator");

    if (!rest)
        return 0;
    if (*rest == '<')
        rest += 1 + (rest[1] == '<' && strchr("<= ", rest[2]));
    return (size_t)(rest - text) + strspn(rest, "-=>");
}

/* "std::vector<$>::push_back" for "std::vector<int>::push_back" */
static void add_family_name(struct buffer *out, const char *name)
{
    for (size_t depth = 0, length; *name; name += MAX_OF(length, 1)) {
        length = operator_length(name);
        if (*name == '<')
            buffer_add(out, depth++ == 0 ? "<$>" : "");
        else if (*name == '>' && depth > 0)
            depth--;
        else if (depth == 0)
            buffer_append(out, name, MAX_OF(length, 1));
    }
}

static void add_template(struct summer *summer, const struct time_event *event, struct pool *pool)
{
    add_to_sum(summer, TIMING_PHASE, PHASE_TEMPLATES, event);
    add_to_sum(summer, TIMING_TEMPLATE, event->detail, event);
    buffer_truncate(&summer->text, 0);
    add_family_name(&summer->text, event->detail);
    add_to_sum(summer, TIMING_FAMILY, keep_text(summer, pool), event);
}

/* The inliner names a cycle of functions, as in "(f, g)", of which the first stands for all. */
static void add_function(struct summer *summer, const struct time_event *event, struct pool *pool)
{
    const char *name = event->detail + (*event->detail == '(');

    if (!*name || event->start_us < summer->function_until_us)
        return;
    summer->function_until_us = event->end_us;
    buffer_truncate(&summer->text, 0);
    buffer_append(&summer->text, name, strcspn(name, ",)"));
    add_to_sum(summer, TIMING_FUNCTION, keep_text(summer, pool), event);
}

static void add_event(struct summer *summer, const struct time_event *event, struct pool *pool)
{
    if (strcmp(event->name, PHASE_HEADERS) == 0)
        add_header(summer, *event);
    else if (words_listed(event->name, "InstantiateClass InstantiateFunction"))
        add_template(summer, event, pool);
    else if (words_listed(event->name, PHASE_FRONTEND " " PHASE_BACKEND))
        add_to_sum(summer, TIMING_PHASE, event->name, event);
    else if (words_listed(event->name, "OptFunction DevirtSCCRepeatedPass PassManager<Function> "
                                       "PassManager<llvm::Function>"))
        add_function(summer, event, pool);
}

static int compare_sums(const void *left, const void *right)
{
    const struct timing *a = left, *b = right;

    if (a->kind != b->kind)
        return COMPARE(a->kind, b->kind);
    return a->length_us != b->length_us ? COMPARE(b->length_us, a->length_us)
                                        : strcmp(a->name, b->name);
}

struct timing_list {
    struct timing *items;
    size_t count, capacity;
};

static const char *shortened(struct summer *summer, const char *name, size_t most_bytes)
{
    if (strlen(name) <= most_bytes)
        return name;
    while (most_bytes > 0 && (name[most_bytes] & 0xc0) == 0x80) /* within a character */
        most_bytes--;
    return pool_printf(&summer->digester->pool, "%.*s…", (int)most_bytes, name);
}

static void list_sums(struct summer *summer, struct timing_list *list)
{
    mem_sort(summer->sums.items, summer->sums.count, sizeof *summer->sums.items, compare_sums);
    for (size_t i = 0, of_kind = 0; i < summer->sums.count; i++) {
        struct timing timing = summer->sums.items[i].timing;

        of_kind = i > 0 && summer->sums.items[i - 1].timing.kind == timing.kind ? of_kind + 1 : 0;
        if (of_kind >=
            (timing.kind == TIMING_PHASE ? MOST_LINKER_PHASES : summer->digester->most_of_a_kind))
            continue;
        if (timing.kind == TIMING_TEMPLATE || timing.kind == TIMING_FAMILY)
            timing.name = shortened(summer, timing.name, MOST_TEMPLATE_NAME_BYTES);
        *ARRAY_PUSH(list) = timing;
    }
}

static const char *span_name(struct summer *summer, const struct time_event *event)
{
    bool is_header = strcmp(event->name, PHASE_HEADERS) == 0;

    if (!is_header && !chars_after(event->name, PHASE_TEMPLATES))
        return shortened(summer, event->name, MOST_SPAN_NAME_BYTES);
    return shortened(summer,
                     pool_printf(&summer->digester->pool, "%s %s",
                                 is_header ? "#include" : "instantiate",
                                 is_header ? path_base(event->detail) : event->detail),
                     MOST_SPAN_NAME_BYTES);
}

/* A span is cut off where its program ends, or the span around it. */
static void list_spans(struct summer *summer, const struct time_trace *trace, int64_t start_us,
                       struct timing_list *list)
{
    int64_t ends_us[MOST_SPANS + 1] = {summer->program->end_us -
                                       MAX_OF(summer->program->start_us, 0)};
    struct ranking longest = {.limit = MOST_SPANS};
    size_t depth = 0;

    for (size_t i = 0; i < trace->events.count; i++) {
        const struct time_event *event = &trace->events.items[i];

        if (event->end_us - event->start_us >= ends_us[0] / SPAN_SHARE &&
            !chars_after(event->name, "Execute") && !strstr(event->name, "Adaptor") &&
            !chars_after(event->name, "PassManager"))
            ranking_offer(&longest, i, event->end_us - event->start_us);
    }
    ranking_finish(&longest);
    for (size_t i = 0; i < trace->events.count; i++) {
        const struct time_event *event = &trace->events.items[i];
        int64_t from_us = MAX_OF(start_us + event->start_us, 0);

        if (!ranking_has(&longest, i) || from_us >= ends_us[0])
            continue;
        while (ends_us[depth] <= from_us)
            depth--;
        ends_us[depth + 1] = MIN_OF(MAX_OF(start_us + event->end_us, from_us), ends_us[depth]);
        *ARRAY_PUSH(list) = (struct timing){span_name(summer, event),   NULL, from_us,
                                            ends_us[++depth] - from_us, 1,    TIMING_SPAN};
    }
    ranking_free(&longest);
}

struct timings *digest_make(struct digester *digester, const struct time_trace *trace,
                            const struct program *program, int64_t start_us, bool has_room)
{
    struct summer summer = {digester, .program = program};
    struct timing_list list = {0};
    struct pool names = {0};

    for (size_t i = 0; i < trace->events.count; i++)
        add_event(&summer, &trace->events.items[i], &names);

    bool is_link = trace->events.count > 0 && strstr(trace->events.items[0].name, "Linker");
    for (size_t i = 0; is_link && i < trace->totals.count; i++)
        if (!words_listed(trace->totals.items[i].name, "ExecuteLinker Link"))
            add_to_sum(&summer, TIMING_PHASE, trace->totals.items[i].name, &trace->totals.items[i]);
    list_sums(&summer, &list);
    if (has_room)
        list_spans(&summer, trace, start_us, &list);

    struct timings *timings = timings_copy(list.items, list.count, &digester->pool);
    pool_free(&names);
    free(list.items);
    free(summer.sums.items);
    free(summer.headers.items);
    map_free(&summer.sum_by_key);
    buffer_free(&summer.text);
    return timings;
}

void digester_free(struct digester *digester)
{
    map_free(&digester->real_by_spelling);
    pool_free(&digester->pool);
}
