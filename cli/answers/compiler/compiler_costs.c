#include "cli/answers/compiler/compiler_costs.h"

#include "shared/base/hash.h"
#include "shared/base/numbering.h"
#include "shared/tools/headers.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_LISTED = 250,
    LONGEST_CHAIN = 32,
};

struct finder {
    const struct build *build;
    struct compiler_costs *costs;
    struct pool *pool;
    struct map numbers[TIMING_KIND_COUNT];
};

static void add_cost(struct finder *finder, enum timing_kind kind, const char *name, int64_t count,
                     int64_t cpu_us)
{
    struct named_costs *list = &finder->costs->lists[kind];
    uint32_t index = numbering_of(&finder->numbers[kind], (uintptr_t)name);

    if (index >= list->count)
        ARRAY_PUSH(list)->name = name;
    list->items[index].count += count;
    list->items[index].cpu_us += cpu_us;
}

static void add_phases(struct compile_phases *sum, struct compile_phases phases)
{
    sum->frontend_us += phases.frontend_us;
    sum->backend_us += phases.backend_us;
    sum->templates_us += phases.templates_us;
    sum->headers_us += phases.headers_us;
}

static void add_timings(struct finder *finder, const struct program *program)
{
    struct compile_phases phases = compile_phases_timed(program);
    bool is_compile = phases.frontend_us + phases.backend_us > 0;

    add_phases(&finder->costs->phases, phases);
    finder->costs->timed_count += is_compile;
    FOR_EACH_TIMING (timing, program)
        if (timing->kind != TIMING_SPAN && !(timing->kind == TIMING_PHASE && is_compile))
            add_cost(finder, timing->kind, timing->name, timing->count,
                     timing_cpu_us(program, timing));
}

/* Each compile's own time sets a limit to the estimate. */
static void estimate_headers(struct finder *finder)
{
    const struct build *build = finder->build;
    const struct file *files = build->files.items;
    struct {
        bool is_header;
        uint32_t count;
        double cpu_us;
    } *uses = mem_alloc(build->files.count, sizeof *uses);

    for (size_t i = 0; i < build->files.count; i++)
        uses[i].is_header = files[i].size > 0 && header_is_named_like_one(files[i].path);
    for (const struct program *program = build->programs.items;
         program < build->programs.items + build->programs.count; program++) {
        if (!headers_are_parsed_by(build, program))
            continue;

        double us_per_byte = headers_parse_us_per_byte(build, program);
        FOR_EACH_READ (read, build, program) {
            uses[read.file].count++;
            uses[read.file].cpu_us += us_per_byte * (double)files[read.file].size;
        }
    }
    for (size_t i = 0; i < build->files.count; i++)
        if (uses[i].is_header && uses[i].count > 0)
            add_cost(finder, TIMING_HEADER, pool_intern(finder->pool, files[i].path), uses[i].count,
                     (int64_t)uses[i].cpu_us);
    finder->costs->headers_are_estimated = true;
    free(uses);
}

static int compare_costs(const void *left, const void *right)
{
    const struct named_cost *a = left, *b = right;

    return a->cpu_us != b->cpu_us ? COMPARE(b->cpu_us, a->cpu_us) : strcmp(a->name, b->name);
}

static void settle_list(struct named_costs *list, struct pool *pool)
{
    struct named_cost *all = list->items;

    mem_sort(all, list->count, sizeof *all, compare_costs);
    list->count = MIN_OF(list->count, MOST_LISTED);
    list->items = pool_alloc(pool, list->count, sizeof *all);
    for (size_t i = 0; i < list->count; i++)
        list->items[i] = all[i];
    free(all);
}

struct counted_chain {
    struct include_chain chain;
    uint32_t header;
};

struct chain_tally {
    struct map numbers;
    ARRAY(struct counted_chain) chains;
};

static void count_chain(struct finder *finder, struct chain_tally *tally, uint32_t header,
                        const char *const *upwards, size_t length)
{
    uint32_t index = numbering_of(&tally->numbers,
                                  hash_mix(hash_bytes(upwards, length * sizeof *upwards), header));

    if (index >= tally->chains.count) {
        const char **headers = pool_alloc(finder->pool, length, sizeof *headers);

        for (size_t i = 0; i < length; i++)
            headers[i] = upwards[length - 1 - i];
        *ARRAY_PUSH(&tally->chains) = (struct counted_chain){{headers, length, 0}, header};
    }
    tally->chains.items[index].chain.count++;
}

static void count_chains(struct finder *finder, struct chain_tally *tally,
                         const struct program *program, const struct map *listed)
{
    struct map row_by_header = {0};

    FOR_EACH_TIMING (timing, program)
        if (timing->kind == TIMING_HEADER)
            map_put(&row_by_header, (uintptr_t)timing->name,
                    (uint32_t)(timing - program->timings->items));
    FOR_EACH_TIMING (timing, program) {
        uint32_t header = map_get(listed, (uintptr_t)timing->name);
        const char *upwards[LONGEST_CHAIN];
        size_t length = 0;

        if (timing->kind != TIMING_HEADER || header == MAP_ABSENT)
            continue;
        for (const char *above = timing->includer; above && length < LONGEST_CHAIN;) {
            uint32_t row = map_get(&row_by_header, (uintptr_t)above);

            upwards[length++] = above;
            above = row == MAP_ABSENT ? NULL : program->timings->items[row].includer;
        }
        count_chain(finder, tally, header, upwards, length);
    }
    map_free(&row_by_header);
}

static void find_chains(struct finder *finder)
{
    struct named_costs *headers = &finder->costs->lists[TIMING_HEADER];
    struct chain_tally tally = {0};
    struct map listed = {0};

    for (uint32_t i = 0; i < headers->count; i++)
        map_put(&listed, (uintptr_t)headers->items[i].name, i);
    for (size_t i = 0; i < finder->build->programs.count; i++)
        count_chains(finder, &tally, &finder->build->programs.items[i], &listed);
    for (size_t i = 0; i < tally.chains.count; i++) {
        struct include_chain *best = headers->items[tally.chains.items[i].header].chains;
        struct include_chain chain = tally.chains.items[i].chain;

        for (size_t at = 0; at < MOST_CHAINS; at++) {
            struct include_chain displaced = best[at];

            if (chain.count > displaced.count) {
                best[at] = chain;
                chain = displaced;
            }
        }
    }
    map_free(&listed);
    map_free(&tally.numbers);
    free(tally.chains.items);
}

void compiler_costs_find(const struct build *build, struct compiler_costs *costs, struct pool *pool)
{
    struct finder finder = {build, costs, .pool = pool};

    *costs = (struct compiler_costs){.phases = compile_phases_sampled(build, NULL)};
    costs->has_samples = costs->phases.frontend_us + costs->phases.backend_us > 0;
    for (size_t i = 0; i < build->programs.count; i++) {
        costs->compile_count += headers_are_parsed_by(build, &build->programs.items[i]);
        add_timings(&finder, &build->programs.items[i]);
    }
    if (costs->timed_count == 0 && costs->compile_count > 0)
        estimate_headers(&finder);
    for (size_t kind = 0; kind < TIMING_KIND_COUNT; kind++) {
        settle_list(&costs->lists[kind], pool);
        map_free(&finder.numbers[kind]);
    }
    if (costs->timed_count > 0)
        find_chains(&finder);
}
