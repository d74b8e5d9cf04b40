#include "cli/answers/rebuild/recipes.h"

#include "shared/base/hash.h"
#include "shared/base/path.h"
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
    return program_at(recipes, recipe_step(recipes, recipe->first_step)->first);
}

static const struct program *last_line(const struct recipes *recipes, const struct recipe *recipe)
{
    return program_at(recipes, recipe_step(recipes, recipe->last_step)->first);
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

static const char *target_name(const struct graph *graph, uint32_t step)
{
    uint32_t target = map_get(&graph->target_by_program, graph->steps.items[step].first);

    return target == MAP_ABSENT ? NULL : graph->build->declared.targets.items[target].name;
}

/* The step that ran the line before, or NO_STEP. */
static uint32_t line_before(const struct graph *graph, uint32_t step, struct map *last_by_target)
{
    const char *name = target_name(graph, step);

    if (name) {
        uint64_t key = hash_mix(hash_bytes(name, strlen(name)), graph->steps.items[step].scheduler);
        uint32_t before = map_get(last_by_target, key);

        map_put(last_by_target, key, step);
        return before;
    }
    for (uint32_t i = graph->first_edge[step]; i < graph->first_edge[step + 1]; i++)
        if (graph->edges[i].evidence & EVIDENCE_RECIPE)
            return graph->edges[i].from;
    return NO_STEP;
}

static void add_step(struct recipes *recipes, uint32_t index, uint32_t before)
{
    const struct step *step = recipe_step(recipes, index);

    recipes->next_step[index] = NO_STEP;
    recipes->of_step[index] =
        before == NO_STEP ? (uint32_t)recipes->list.count : recipes->of_step[before];
    if (before == NO_STEP)
        *ARRAY_PUSH(&recipes->list) = (struct recipe){.first_step = index,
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
    recipe->step_count++;
    recipe->cpu_us += step->cpu_us;
    recipe->wraps_scheduler |= step->wraps_scheduler;
    recipe->is_shell_call =
        program_at(recipes, step->first)->piped && !target_name(recipes->graph, index) &&
        step->scheduler != NO_PROGRAM &&
        program_has_trait(program_at(recipes, step->scheduler), TOOL_WAITS_ON_PIPE);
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
            if (file->replaces != NO_FILE)
                map_put(&replaced_folders, hash_folder(file->path), 0);
            if (tool_file_is(file->path, FILE_SIDE_OUTPUT))
                continue;
            if (file->replaces != NO_FILE || recipe->oldest_ns < 0)
                recipe->product = access->file;
            if (file->replaces != NO_FILE)
                note_age(recipe, &files[file->replaces]);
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
    const struct step *last = recipe_step(recipes, recipe->last_step);
    struct recipe named = {.product = NO_FILE,
                           .missing = NO_FILE,
                           .oldest_ns = UNMEASURED,
                           .newest_ns = recipe->newest_ns};

    FOR_EACH_RULE_OUTPUT (output, build, last_line(recipes, recipe)) {
        const struct file *file = &build->files.items[output.file];

        recipe->has_rule = true;
        if (file->is_absent && last->ending == ENDING_EXIT && last->status == 0)
            recipe->unmade = output.file;
        if (file->is_absent)
            continue;
        if (!file_is_new(build, last->first, file)) {
            recipe->keeps_old = true;
            note_age(&named, file);
            continue;
        }
        if (named.product == NO_FILE)
            named.product = output.file;
        if (file->replaces != NO_FILE)
            note_age(&named, &build->files.items[file->replaces]);
        else if (file->is_output && named.missing == NO_FILE)
            named.missing = output.file;
    }
    recipe->lists_all =
        recipe->has_rule && last->scheduler != NO_PROGRAM &&
        program_has_trait(program_at(recipes, last->scheduler), TOOL_SPLITS_RECIPES);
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
    for (uint32_t i = 0; i < graph->steps.count; i++)
        add_step(recipes, i, line_before(graph, i, &last_by_target));
    map_free(&last_by_target);
    for (size_t i = 0; i < recipes->list.count; i++) {
        struct recipe *recipe = &recipes->list.items[i];

        examine_writes(recipes, recipe);
        examine_rule(recipes, recipe);
        recipes->producer_count += recipe->product != NO_FILE;
        recipes->replacer_count += recipe->product != NO_FILE && recipe->oldest_ns >= 0;
    }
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
    if (*last != NO_FEED && recipes->feeds.items[*last].to == feed.to)
        return;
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
         !target_name(graph, step) && i < graph->first_edge[step + 1]; i++)
        if (graph->edges[i].evidence & EVIDENCE_DECLARED)
            add_feed(recipes, (struct feed){recipes->of_step[graph->edges[i].from], to, NO_FILE,
                                            .is_listed = true});
}

/* An output that its rule did not make is always new to the tool. */
static void note_maker(struct recipes *recipes, uint32_t index)
{
    const struct build *build = recipes->graph->build;
    const struct recipe *recipe = &recipes->list.items[index];
    uint32_t first = recipe_step(recipes, recipe->first_step)->first;

    FOR_EACH_RECIPE_PROGRAM (program, recipes, recipe)
        FOR_EACH_ACCESS (access, build, program_at(recipes, program))
            if (access->kind == ACCESS_WRITE && !build->files.items[access->file].is_cache)
                recipes->maker[access->file] = index;
    FOR_EACH_RULE_OUTPUT (output, build, last_line(recipes, recipe)) {
        const struct file *file = &build->files.items[output.file];

        if (!file->is_output && (file->is_absent || file_is_new(build, first, file)))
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
