#include "shared/trace/declared_tables.h"

#include "shared/trace/tables.h"

#include <stdlib.h>

enum {
    MOST_NEEDS_PER_ROW = 4096, /* a target with more has several rows */
    CELLS_BEFORE_NEEDS = 3,
    UNLIMITED_CELL = -1,
    NO_POOL_CELL = -1,
    JUNCTION_ID = 0,
};

static void write_scheduler(struct table_writer *tables, const struct scheduler_facts *scheduler)
{
    struct json_writer *json = tables->json;
    const struct job_limit *jobs = &scheduler->jobs;

    table_add_row(tables, "schedulers");
    json_begin_array(json, NULL);
    json_write_integer(json, NULL, (int64_t)scheduler->program + 1);
    json_write_integer(json, NULL,
                       jobs->count == JOBS_UNLIMITED ? UNLIMITED_CELL : (int64_t)jobs->count);
    json_write_text(json, NULL, jobs_source_name(jobs->source));
    json_write_text(json, NULL, jobs->variable ? jobs->variable : "");
    json_write_integer(json, NULL, scheduler->cores);
    json_write_text(json, NULL, graph_state_name(scheduler->graph));
    json_write_integer(json, NULL, scheduler->limits_load);
    json_end(json);
}

static void write_pool(struct table_writer *tables, const struct job_pool *pool, size_t index)
{
    table_add_row(tables, "pools");
    json_begin_array(tables->json, NULL);
    json_write_integer(tables->json, NULL, (int64_t)index);
    json_write_text(tables->json, NULL, pool->name);
    json_write_integer(tables->json, NULL, pool->depth);
    json_end(tables->json);
}

static void write_target(struct table_writer *tables, const struct declared *declared, size_t index,
                         int64_t *cells)
{
    const struct target *target = &declared->targets.items[index];
    uint32_t written = 0;

    cells[0] = (int64_t)index;
    cells[1] = target->program == NO_PROGRAM ? JUNCTION_ID : (int64_t)target->program + 1;
    cells[2] = target->pool == NO_JOB_POOL ? NO_POOL_CELL : (int64_t)target->pool;
    do {
        size_t count = 0;

        while (count < MOST_NEEDS_PER_ROW && written < target->need_count)
            cells[CELLS_BEFORE_NEEDS + count++] =
                declared->needs.items[target->first_need + written++];
        table_add_row_of_numbers(tables, "targets", cells, CELLS_BEFORE_NEEDS + count);
    } while (written < target->need_count);
}

static void write_name(struct table_writer *tables, const char *name, size_t target)
{
    table_add_row(tables, "target_names");
    json_begin_array(tables->json, NULL);
    json_write_integer(tables->json, NULL, (int64_t)target);
    json_write_text(tables->json, NULL, name);
    json_end(tables->json);
}

void declared_tables_write(struct json_writer *json, const struct declared *declared)
{
    struct table_writer tables = {.json = json, .event_name = TRACE_DECLARED_EVENT};
    int64_t *cells = mem_alloc(CELLS_BEFORE_NEEDS + MOST_NEEDS_PER_ROW, sizeof *cells);

    for (size_t i = 0; i < declared->schedulers.count; i++)
        write_scheduler(&tables, &declared->schedulers.items[i]);
    for (size_t i = 0; i < declared->pools.count; i++)
        write_pool(&tables, &declared->pools.items[i], i);
    for (size_t i = 0; i < declared->targets.count; i++)
        write_target(&tables, declared, i, cells);
    for (size_t i = 0; i < declared->targets.count; i++)
        if (declared->targets.items[i].name)
            write_name(&tables, declared->targets.items[i].name, i);
    table_writer_finish(&tables);
    free(cells);
}

/* Until the slices are read, a program goes by its place in the parser's `declared_ids`. */
static uint32_t take_program(struct row *row, int64_t least_id)
{
    int64_t id = row_take_number(row, least_id, INT64_MAX);

    if (id == JUNCTION_ID)
        return NO_PROGRAM;
    *ARRAY_PUSH(&row->parser->declared_ids) = id;
    return (uint32_t)row->parser->declared_ids.count - 1;
}

/* A later release may have more words, which read as the first. */
static enum jobs_source take_jobs_source(struct row *row)
{
    const char *word = row_take_text(row);

    for (enum jobs_source source = 0; source < JOBS_SOURCE_COUNT; source++)
        if (strcmp(word, jobs_source_name(source)) == 0)
            return source;
    return JOBS_UNKNOWN;
}

static enum graph_state take_graph_state(struct row *row)
{
    const char *word = row_take_text(row);

    for (enum graph_state state = 0; state < GRAPH_STATE_COUNT; state++)
        if (strcmp(word, graph_state_name(state)) == 0)
            return state;
    return GRAPH_NOT_READ;
}

static void read_scheduler(struct row *row)
{
    struct build *build = row->parser->build;
    struct scheduler_facts scheduler = {.program = take_program(row, 1)};
    int64_t jobs = row_take_number(row, UNLIMITED_CELL, JOBS_UNLIMITED);

    scheduler.jobs.count = jobs == UNLIMITED_CELL ? JOBS_UNLIMITED : (uint32_t)jobs;
    scheduler.jobs.source = take_jobs_source(row);

    const char *variable = row_take_text(row);
    if (scheduler.jobs.source == JOBS_FROM_VARIABLE)
        scheduler.jobs.variable = pool_intern(&build->pool, variable);
    scheduler.cores = (uint32_t)row_take_number(row, 0, INT32_MAX);
    scheduler.graph = take_graph_state(row);
    scheduler.limits_load = row_has_more(row) && row_take_number(row, 0, 1);
    *ARRAY_PUSH(&build->declared.schedulers) = scheduler;
}

static void read_pool(struct row *row)
{
    struct build *build = row->parser->build;
    int64_t index = (int64_t)build->declared.pools.count;
    struct job_pool pool;

    row_take_number(row, index, index);
    pool.name = pool_intern(&build->pool, row_take_text(row));
    pool.depth = (uint32_t)row_take_number(row, 1, UINT32_MAX);
    *ARRAY_PUSH(&build->declared.pools) = pool;
}

static void read_target(struct row *row)
{
    struct declared *declared = &row->parser->build->declared;
    int64_t count = (int64_t)declared->targets.count;
    int64_t index = row_take_number(row, MAX_OF(count - 1, 0), count);
    uint32_t program = take_program(row, JUNCTION_ID);
    int64_t pool = row_take_number(row, NO_POOL_CELL, (int64_t)declared->pools.count - 1);

    if (index == count)
        declared_add_target(
            declared,
            (struct target){program, .pool = pool == NO_POOL_CELL ? NO_JOB_POOL : (uint32_t)pool});
    while (row_has_more(row))
        declared_add_need(declared, row_take_index(row, (size_t)index));
}

static void read_name(struct row *row)
{
    struct build *build = row->parser->build;
    uint32_t target = row_take_index(row, build->declared.targets.count);
    const char *name = row_take_text(row);

    if (!row->is_bad)
        build->declared.targets.items[target].name = pool_intern(&build->pool, name);
}

bool declared_tables_read(struct trace_parser *parser, const struct node *args)
{
    if (parser->ignores_declared_tables ||
        (table_read(parser, node_get(args, "schedulers"), read_scheduler) &&
         table_read(parser, node_get(args, "pools"), read_pool) &&
         table_read(parser, node_get(args, "targets"), read_target) &&
         table_read(parser, node_get(args, "target_names"), read_name)))
        return true;
    build_warn(parser->build, "what the build tools declared was left out: %s",
               parser->fault.message);
    declared_free(&parser->build->declared);
    parser->ignores_declared_tables = true;
    parser->fault = (struct error){0};
    return true;
}

void declared_tables_link(struct trace_parser *parser, const struct map *index_by_id)
{
    uint32_t *places = mem_alloc(parser->declared_ids.count, sizeof *places);

    for (size_t i = 0; i < parser->declared_ids.count; i++) {
        uint32_t index = map_get(index_by_id, (uint64_t)parser->declared_ids.items[i]);

        places[i] = index == MAP_ABSENT ? NO_PROGRAM : index;
    }
    declared_move_programs(&parser->build->declared, places);
    free(places);
}
