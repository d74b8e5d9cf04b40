#include "cli/answers/rebuild/recipes.h"

#include "shared/base/hash.h"
#include "shared/base/path.h"
#include "shared/graph/schedulers.h"
#include "shared/tools/project_files.h"
#include "shared/tools/tool_table.h"

#include <stdlib.h>
#include <string.h>

const struct step *recipe_step(const struct recipes *recipes, uint32_t step)
{
    return &recipes->graph->steps.items[step];
}

static const struct program *program_at(const struct recipes *recipes, uint32_t program)
{
    return &recipes->graph->build->programs.items[program];
}

const struct program *recipe_first_program(const struct recipes *recipes,
                                           const struct recipe *recipe)
{
    return program_at(recipes, recipe->first_line);
}

static const struct program *last_line(const struct recipes *recipes, const struct recipe *recipe)
{
    return program_at(recipes, recipe->last_line);
}

uint32_t recipe_next_program(const struct recipes *recipes, uint32_t program)
{
    const struct steps *steps = &recipes->graph->steps;
    uint32_t step = recipes->next_step[steps->of_program[program]];

    if (steps->next_program[program] != NO_PROGRAM)
        return steps->next_program[program];
    return step == NO_STEP ? NO_PROGRAM : steps->items[step].first;
}

bool file_lasts(const struct file *file)
{
    return file->is_output && !file->is_cache && !(file->marks & MARK_REMOVED) &&
           !tool_file_is(file->path, FILE_SCRATCH);
}

bool file_is_new(const struct build *build, uint32_t program, const struct file *file)
{
    return file->is_output || file->modified_ns >= build_origin(build, program)->start_time_ns;
}

/* A program that a tool started, as make does for a line of a rule, with the steps of any script
 * that it runs. */
struct line {
    uint32_t program, scheduler;
};

static bool skips_nothing(const struct graph *graph, uint32_t scheduler)
{
    const struct program *program = &graph->build->programs.items[scheduler];
    struct tool_call call = tool_of_program(program);

    return call.tool->style == STYLE_SHELL || call.tool->style == STYLE_WRAPPER ||
           tool_has(&call, TOOL_IN_SEQUENCE) || tool_has(&call, TOOL_RUNS_SCRIPTS);
}

static struct line line_of(const struct graph *graph, uint32_t step)
{
    const struct steps *steps = &graph->steps;
    struct line line = {steps->items[step].first, steps->items[step].scheduler};

    while (line.scheduler != NO_PROGRAM && skips_nothing(graph, line.scheduler)) {
        uint32_t outer = steps->of_program[line.scheduler];

        line.program = outer == NO_STEP ? line.scheduler : steps->items[outer].first;
        line.scheduler = steps_starter(graph->build, steps, line.program);
    }
    return line.scheduler == NO_PROGRAM ? (struct line){steps->items[step].first, NO_PROGRAM}
                                        : line;
}

/* The last step so far of the recipe that this one belongs to, or NO_STEP. */
static uint32_t step_before(const struct graph *graph, uint32_t step, struct line line,
                            struct map *last_by_target)
{
    const char *name = scheduler_target_name(graph, line.program);
    uint64_t key = hash_mix(name ? hash_text(name) : hash_mix(0, line.program), line.scheduler);
    uint32_t before = map_get(last_by_target, key);

    map_put(last_by_target, key, step);
    if (name || before != NO_STEP)
        return before;
    for (uint32_t i = graph->first_edge[step]; i < graph->first_edge[step + 1]; i++)
        if (graph->edges[i].evidence & EVIDENCE_RECIPE)
            return graph->edges[i].from;
    return NO_STEP;
}

static void add_step(struct recipes *recipes, uint32_t index, struct line line, uint32_t before)
{
    const struct step *step = recipe_step(recipes, index);

    recipes->next_step[index] = NO_STEP;
    recipes->of_step[index] =
        before == NO_STEP ? (uint32_t)recipes->list.count : recipes->of_step[before];
    if (before == NO_STEP)
        *ARRAY_PUSH(&recipes->list) = (struct recipe){.first_step = index,
                                                      .first_line = line.program,
                                                      .scheduler = line.scheduler,
                                                      .main_step = index,
                                                      .product = NO_FILE,
                                                      .missing = NO_FILE,
                                                      .unmade = NO_FILE,
                                                      .oldest_ns = UNMEASURED,
                                                      .newest_ns = UNMEASURED,
                                                      .last_feed = NO_FEED};

    struct recipe *recipe = &recipes->list.items[recipes->of_step[index]];
    if (before != NO_STEP)
        recipes->next_step[recipe->last_step] = index;
    if (step->cpu_us > recipe_step(recipes, recipe->main_step)->cpu_us)
        recipe->main_step = index;
    recipe->last_step = index;
    recipe->last_line = line.program;
    recipe->step_count++;
    recipe->cpu_us += step->cpu_us;
    recipe->wraps_scheduler |= step->wraps_scheduler;
    recipe->is_shell_call =
        program_at(recipes, line.program)->piped &&
        !scheduler_target_name(recipes->graph, line.program) && line.scheduler != NO_PROGRAM &&
        program_has_trait(program_at(recipes, line.scheduler), TOOL_WAITS_ON_PIPE);
}

static bool goes_by_lines(const struct recipes *recipes, const struct recipe *recipe)
{
    return recipe->scheduler != NO_PROGRAM &&
           program_has_trait(program_at(recipes, recipe->scheduler), TOOL_SPLITS_RECIPES);
}

/* The output as it was when the tool looked, or NULL if there was none, as after `make clean` in
 * the same build. Tools other than make also remove an output themselves, just before its step. */
static const struct file *old_version(const struct recipes *recipes, const struct recipe *recipe,
                                      const struct file *output)
{
    const struct build *build = recipes->graph->build;
    uint32_t looker = recipe->scheduler == NO_PROGRAM || goes_by_lines(recipes, recipe)
                          ? recipe->first_line
                          : recipe->scheduler;

    if (output->replaces == NO_FILE)
        return NULL;

    const struct file *old = &build->files.items[output->replaces];
    int64_t looked_us = build->start_time_ns / NS_PER_US + program_at(recipes, looker)->start_us;
    return old->removed_us > 0 && old->removed_us < looked_us ? NULL : old;
}

static void note_age(struct recipe *recipe, const struct file *old)
{
    int64_t modified_ns = MAX_OF(old->modified_ns, 0);

    recipe->oldest_ns =
        recipe->oldest_ns < 0 ? modified_ns : MIN_OF(recipe->oldest_ns, modified_ns);
    recipe->newest_ns = MAX_OF(recipe->newest_ns, modified_ns);
}

static uint64_t hash_folder(const char *path)
{
    return hash_bytes(path, (size_t)(path_base(path) - path));
}

/* A tool may keep state of its own under new names each time. So where a recipe replaced anything,
 * a new file counts as missing only if it lies beside one that was replaced. */
static void examine_writes(const struct recipes *recipes, struct recipe *recipe)
{
    const struct build *build = recipes->graph->build;
    const struct file *files = build->files.items;
    struct map replaced_folders = {0};
    ARRAY(uint32_t) fresh = {0};

    FOR_EACH_RECIPE_PROGRAM (program, recipes, recipe) {
        FOR_EACH_ACCESS (access, build, program_at(recipes, program)) {
            const struct file *file = &files[access->file];

            recipe->writes_dependencies |=
                access->kind == ACCESS_WRITE && project_file_lists_dependencies(file->path);
            if (access->kind != ACCESS_WRITE || !file_lasts(file))
                continue;

            const struct file *old = old_version(recipes, recipe, file);
            if (old)
                map_put(&replaced_folders, hash_folder(file->path), 0);
            if (tool_file_is(file->path, FILE_SIDE_OUTPUT))
                continue;
            if (old || recipe->oldest_ns < 0)
                recipe->product = access->file;
            if (old)
                note_age(recipe, old);
            else
                *ARRAY_PUSH(&fresh) = access->file;
        }
    }
    for (size_t i = 0; i < fresh.count; i++)
        if (replaced_folders.count == 0 ||
            map_get(&replaced_folders, hash_folder(files[fresh.items[i]].path)) != MAP_ABSENT)
            recipe->missing = fresh.items[i];
    map_free(&replaced_folders);
    free(fresh.items);
}

/* What the rule names counts for more than what was written. */
static void examine_rule(const struct recipes *recipes, struct recipe *recipe)
{
    const struct build *build = recipes->graph->build;
    const struct program *last =
        program_at(recipes, recipes->graph->steps.last_in_process[recipe->last_line]);
    /* One that failed says nothing of what it does when it works. */
    bool succeeded = last->ending == ENDING_EXIT && last->status == 0;
    struct recipe named = {.product = NO_FILE,
                           .missing = NO_FILE,
                           .oldest_ns = UNMEASURED,
                           .newest_ns = recipe->newest_ns};

    FOR_EACH_RULE_OUTPUT (output, build, last_line(recipes, recipe)) {
        const struct file *file = &build->files.items[output.file];

        recipe->has_rule = true;
        if (file->is_absent && succeeded)
            recipe->unmade = output.file;
        if (file->is_absent)
            continue;
        if (!file_is_new(build, recipe->last_line, file)) {
            recipe->keeps_old = succeeded;
            note_age(&named, file);
            continue;
        }
        if (named.product == NO_FILE)
            named.product = output.file;
        if (old_version(recipes, recipe, file))
            note_age(&named, &build->files.items[file->replaces]);
        else if (file->is_output && named.missing == NO_FILE)
            named.missing = output.file;
    }
    recipe->lists_all = recipe->has_rule && goes_by_lines(recipes, recipe);
    if (named.product != NO_FILE)
        recipe->product = named.product;
    if (named.oldest_ns >= 0 || named.missing != NO_FILE) {
        recipe->missing = named.missing;
        recipe->oldest_ns = named.missing == NO_FILE ? named.oldest_ns : UNMEASURED;
        recipe->newest_ns = named.missing == NO_FILE ? named.newest_ns : UNMEASURED;
    }
}

void recipes_find(const struct graph *graph, struct recipes *recipes)
{
    struct map last_by_target = {0};

    *recipes = (struct recipes){.graph = graph,
                                .of_step = mem_alloc(graph->steps.count, sizeof(uint32_t)),
                                .next_step = mem_alloc(graph->steps.count, sizeof(uint32_t))};
    for (uint32_t i = 0; i < graph->steps.count; i++) {
        struct line line = line_of(graph, i);

        add_step(recipes, i, line, step_before(graph, i, line, &last_by_target));
    }
    map_free(&last_by_target);
    for (size_t i = 0; i < recipes->list.count; i++) {
        struct recipe *recipe = &recipes->list.items[i];

        examine_writes(recipes, recipe);
        examine_rule(recipes, recipe);
        if (recipe->scheduler == NO_PROGRAM)
            continue;
        recipes->producer_count += recipe->product != NO_FILE;
        recipes->replacer_count += recipe->product != NO_FILE && recipe->oldest_ns >= 0;
    }
}

bool recipe_has_effect(const struct recipe *recipe)
{
    return recipe->product != NO_FILE || recipe->last_feed != NO_FEED;
}

bool recipes_are_incremental(const struct recipes *recipes)
{
    return recipes->replacer_count > 0 && 2 * recipes->replacer_count >= recipes->producer_count;
}

static void add_feed(struct recipes *recipes, struct feed feed)
{
    if (feed.from == NO_RECIPE || feed.from == feed.to)
        return;

    uint32_t *last = &recipes->list.items[feed.from].last_feed;
    if (*last != NO_FEED && recipes->feeds.items[*last].to == feed.to) {
        recipes->feeds.items[*last].is_listed |= feed.is_listed;
        return;
    }
    feed.earlier = *last;
    *last = (uint32_t)recipes->feeds.count;
    *ARRAY_PUSH(&recipes->feeds) = feed;
}

static void add_file_feed(struct recipes *recipes, uint32_t file, uint32_t to, bool is_listed)
{
    if (recipes->maker[file] != NO_RECIPE)
        add_feed(recipes, (struct feed){recipes->maker[file], to, file, .is_listed = is_listed});
}

static void add_feeds_into(struct recipes *recipes, uint32_t to)
{
    const struct graph *graph = recipes->graph;
    const struct recipe *recipe = &recipes->list.items[to];
    uint32_t step = recipe->first_step;

    FOR_EACH_RULE_INPUT (input, graph->build, recipe_first_program(recipes, recipe))
        add_file_feed(recipes, input.file, to, true);
    FOR_EACH_RECIPE_PROGRAM (program, recipes, recipe)
        FOR_EACH_ACCESS (access, graph->build, program_at(recipes, program))
            if (access->kind == ACCESS_READ)
                add_file_feed(recipes, access->file, to, false);
    /* A tool that has no names for its targets, as cargo has none, has no needs that only order. */
    for (uint32_t i = graph->first_edge[step];
         !scheduler_target_name(graph, recipe->first_line) && i < graph->first_edge[step + 1]; i++)
        if (graph->edges[i].evidence & EVIDENCE_DECLARED)
            add_feed(recipes, (struct feed){recipes->of_step[graph->edges[i].from], to, NO_FILE,
                                            .is_listed = true});
}

/* An output that its rule did not make is always new to the tool. */
static void note_maker(struct recipes *recipes, uint32_t index)
{
    const struct build *build = recipes->graph->build;
    const struct recipe *recipe = &recipes->list.items[index];

    FOR_EACH_RECIPE_PROGRAM (program, recipes, recipe)
        FOR_EACH_ACCESS (access, build, program_at(recipes, program))
            if (access->kind == ACCESS_WRITE && !build->files.items[access->file].is_cache)
                recipes->maker[access->file] = index;
    FOR_EACH_RULE_OUTPUT (output, build, last_line(recipes, recipe)) {
        const struct file *file = &build->files.items[output.file];

        if (!file->is_output && (file->is_absent || file_is_new(build, recipe->first_line, file)))
            recipes->maker[output.file] = index;
    }
}

/* A file that several recipes wrote comes from the last before its reader, or else from the first.
 */
void recipes_add_feeds(struct recipes *recipes)
{
    size_t file_count = recipes->graph->build->files.count;

    recipes->maker = mem_alloc(file_count, sizeof *recipes->maker);
    for (size_t i = 0; i < file_count; i++)
        recipes->maker[i] = NO_RECIPE;
    for (uint32_t i = (uint32_t)recipes->list.count; i-- > 0;)
        note_maker(recipes, i);
    for (uint32_t i = 0; i < recipes->list.count; i++) {
        add_feeds_into(recipes, i);
        note_maker(recipes, i);
    }
}

void recipes_free(struct recipes *recipes)
{
    free(recipes->list.items);
    free(recipes->of_step);
    free(recipes->next_step);
    free(recipes->feeds.items);
    free(recipes->maker);
    *recipes = (struct recipes){0};
}
