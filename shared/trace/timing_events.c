#include "shared/trace/timing_events.h"

#include "shared/base/numbering.h"
#include "shared/trace/tables.h"

#include <stdlib.h>

enum {
    CELLS_PER_TIMING = 5,
    NO_NAME = -1,
};

/* So that sums over all programs cannot overflow. */
#define LONGEST_TIMING_US (INT64_C(1) << 36)

static void write_name(struct table_writer *tables, struct map *numbers, const char *name)
{
    size_t count = numbers->count;

    if (!name || numbering_of(numbers, (uintptr_t)name) < count)
        return;
    table_add_row(tables, "names");
    json_begin_array(tables->json, NULL);
    json_write_integer(tables->json, NULL, (int64_t)count);
    json_write_text(tables->json, NULL, name);
    json_end(tables->json);
}

static void write_row(struct table_writer *tables, const struct map *numbers,
                      const struct program *program, uint32_t index)
{
    int64_t *cells = mem_alloc(1 + CELLS_PER_TIMING * program->timings->count, sizeof *cells);
    size_t count = 0;

    cells[count++] = (int64_t)index + 1;
    FOR_EACH_TIMING (timing, program) {
        int64_t includer =
            timing->includer ? (int64_t)map_get(numbers, (uintptr_t)timing->includer) : NO_NAME;

        cells[count++] = timing->kind;
        cells[count++] = map_get(numbers, (uintptr_t)timing->name);
        cells[count++] = timing->count;
        cells[count++] = timing->length_us;
        cells[count++] = timing->kind == TIMING_SPAN ? timing->start_us : includer;
    }
    table_add_row_of_numbers(tables, "timings", cells, count);
    free(cells);
}

void timing_tables_write(struct json_writer *json, const struct build *build)
{
    struct table_writer tables = {.json = json, .event_name = TRACE_TIMINGS_EVENT};
    struct map numbers = {0};

    for (uint32_t i = 0; i < build->programs.count; i++) {
        FOR_EACH_TIMING (timing, &build->programs.items[i]) {
            write_name(&tables, &numbers, timing->name);
            write_name(&tables, &numbers, timing->includer);
        }
    }
    for (uint32_t i = 0; i < build->programs.count; i++)
        if (build->programs.items[i].timings)
            write_row(&tables, &numbers, &build->programs.items[i], i);
    table_writer_finish(&tables);
    map_free(&numbers);
}

void timing_spans_write(struct json_writer *json, const struct build *build,
                        const struct layout *layout)
{
    for (uint32_t i = 0; i < build->programs.count; i++) {
        const struct program *program = &build->programs.items[i];

        FOR_EACH_TIMING (span, program) {
            if (span->kind != TIMING_SPAN)
                continue;
            event_begin(json, span->name, TRACE_SPAN_CATEGORY, "X");
            event_write_place(json, trace_build_pid(build_host_of(build, i)),
                              layout_tid(layout, layout->lanes[i]));
            json_write_integer(json, "ts", layout_start_us(program) + span->start_us);
            json_write_integer(json, "dur", span->length_us);
            json_end(json);
        }
    }
}

static void read_name(struct row *row)
{
    struct trace_parser *parser = row->parser;
    int64_t count = (int64_t)parser->timing_names.count;

    row_take_number(row, count, count);
    *ARRAY_PUSH(&parser->timing_names) = pool_intern(&parser->build->pool, row_take_text(row));
}

static struct timing take_timing(struct row *row)
{
    const char *const *names = row->parser->timing_names.items;
    int64_t name_count = (int64_t)row->parser->timing_names.count;
    struct timing timing = {.kind = (uint8_t)row_take_number(row, 0, UINT8_MAX)};
    int64_t name = row_take_number(row, 0, name_count - 1), includer = NO_NAME;

    timing.count = (uint32_t)row_take_number(row, 0, INT32_MAX);
    timing.length_us = row_take_number(row, 0, LONGEST_TIMING_US);
    if (timing.kind == TIMING_SPAN)
        timing.start_us = row_take_number(row, 0, LONGEST_TIMING_US);
    else
        includer = row_take_number(row, NO_NAME, name_count - 1);
    timing.name = row->is_bad ? "" : names[name];
    timing.includer = row->is_bad || includer == NO_NAME ? NULL : names[includer];
    return timing;
}

/* A later release may have more kinds. */
static void read_timings(struct row *row)
{
    struct trace_parser *parser = row->parser;
    int64_t id = row_take_number(row, 1, INT64_MAX);
    ARRAY(struct timing) timings = {0};

    while (row_has_more(row)) {
        struct timing timing = take_timing(row);

        if (timing.kind < TIMING_KIND_COUNT)
            *ARRAY_PUSH(&timings) = timing;
    }
    map_put(&parser->timings_by_id, (uint64_t)id, (uint32_t)parser->timings.count);
    *ARRAY_PUSH(&parser->timings) =
        row->is_bad ? NULL : timings_copy(timings.items, timings.count, &parser->build->pool);
    free(timings.items);
}

bool timing_tables_read(struct trace_parser *parser, const struct node *args)
{
    if (!table_read(parser, node_get(args, "names"), read_name) ||
        !table_read(parser, node_get(args, "timings"), read_timings))
        build_warn(parser->build, "some of the compilers' time traces are damaged, and left out");
    parser->fault = (struct error){0};
    return true;
}

struct timings *timing_tables_find(const struct trace_parser *parser, int64_t id)
{
    uint32_t index = map_get(&parser->timings_by_id, (uint64_t)id);

    return index < parser->timings.count ? parser->timings.items[index] : NULL;
}
