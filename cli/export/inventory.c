#include "cli/export/inventory.h"

#include "cli/analysis/step_key.h"
#include "shared/base/hash.h"
#include "shared/model/naming.h"

#include <string.h>

static struct run whole_of(const struct build *build)
{
    return (struct run){
        .host = &build->host,
        .metadata = build->metadata.items,
        .metadata_count = build->metadata.count,
        .end_us = build->end_us,
        .cpu_us = UNMEASURED,
        .root = build->programs.count > 0 ? 0 : NO_PROGRAM,
        .ending = build->ending,
        .status = build->status,
        .complete = build->complete,
    };
}

static void find_runs(struct inventory *inventory)
{
    inventory->run_count = 1;
    inventory->runs = pool_alloc(&inventory->pool, inventory->run_count, sizeof *inventory->runs);
    inventory->runs[0] = inventory->whole;
}

static void add_cpu(int64_t *total_us, const struct program *program)
{
    if (program->user_us >= 0 || program->system_us >= 0)
        *total_us = MAX_OF(*total_us, 0) + program_cpu_us(program);
}

static void list_steps(struct inventory *inventory)
{
    const struct report *report = &inventory->report;
    const struct build *build = inventory->build;
    const char *const *keys = step_keys_make(build, &report->steps, &inventory->pool);
    struct buffer tool = {0};

    inventory->steps = pool_alloc(&inventory->pool, report->steps.count, sizeof *inventory->steps);
    for (size_t i = 0; i < report->steps.count; i++) {
        buffer_truncate(&tool, 0);
        naming_add_tool(&tool, &build->programs.items[report->steps.items[i].main]);
        inventory->steps[i] = (struct step_entry){
            keys[i], pool_intern(&inventory->pool, buffer_text(&tool)), UNMEASURED, UNMEASURED};
        inventory->runs[inventory->run_of[report->steps.items[i].first]].step_count++;
    }
    inventory->whole.step_count = report->steps.count;
    for (size_t i = 0; i < report->path.count; i++)
        inventory->steps[report->path.items[i].step].gain_us = report->path.items[i].gain_us;
    buffer_free(&tool);
}

static void list_programs(struct inventory *inventory)
{
    const struct build *build = inventory->build;

    for (size_t i = 0; i < inventory->run_count; i++)
        inventory->runs[i].root = NO_PROGRAM;
    for (uint32_t i = (uint32_t)build->programs.count; i-- > 0;) {
        struct run *run = &inventory->runs[inventory->run_of[i]];
        uint32_t step = inventory->report.steps.of_program[i];

        inventory->next_in_run[i] = run->root;
        run->root = i;
        add_cpu(&run->cpu_us, &build->programs.items[i]);
        add_cpu(&inventory->whole.cpu_us, &build->programs.items[i]);
        if (step != NO_STEP)
            add_cpu(&inventory->steps[step].cpu_us, &build->programs.items[i]);
    }
}

/* Users' histories hold these ids, so the recipe must not change. */
static uint64_t identify(const struct build *build, const struct run *run)
{
    uint64_t id = hash_bytes(run->host->name, strlen(run->host->name));

    id = hash_mix(id, (uint64_t)(build->start_time_ns / NS_PER_US + run->start_us));
    id = hash_mix(id, (uint64_t)(run->end_us - run->start_us));
    if (run->root == NO_PROGRAM)
        return id;

    const struct program *root = &build->programs.items[run->root];
    return hash_mix(hash_mix(id, (uint64_t)root->pid),
                    hash_bytes(root->argv, program_argv_size(root)));
}

void inventory_make(const struct build *build, struct inventory *inventory)
{
    *inventory = (struct inventory){.build = build, .whole = whole_of(build)};
    inventory->run_of = pool_alloc(&inventory->pool, build->programs.count, sizeof(uint32_t));
    inventory->next_in_run = pool_alloc(&inventory->pool, build->programs.count, sizeof(uint32_t));
    report_make(build, &inventory->report);
    find_runs(inventory);
    list_steps(inventory);
    list_programs(inventory);
    for (size_t i = 0; i < inventory->run_count; i++) {
        inventory->runs[i].id = identify(build, &inventory->runs[i]);
        inventory->whole.id = hash_mix(inventory->whole.id, inventory->runs[i].id);
    }
    if (inventory->run_count == 1)
        inventory->whole.id = inventory->runs[0].id;
}

void inventory_free(struct inventory *inventory)
{
    report_free(&inventory->report);
    pool_free(&inventory->pool);
}

const char *run_metadata(const struct run *run, const char *key)
{
    for (size_t i = 0; i < run->metadata_count; i++)
        if (strcmp(run->metadata[i].key, key) == 0 && *run->metadata[i].value)
            return run->metadata[i].value;
    return NULL;
}

const char *ending_word(enum ending ending)
{
    static const char *const words[] = {
        [ENDING_UNKNOWN] = "unknown",       [ENDING_EXIT] = "exit",
        [ENDING_SIGNAL] = "signal",         [ENDING_EXEC] = "exec",
        [ENDING_UNFINISHED] = "unfinished",
    };

    return words[ending];
}
