/* Recipes are judged in three rounds. First come those with a newer input or a new command, and
 * then those that run on every build. Whatever none of these led to is a root of its own. */
#include "cli/answers/rebuild/causes.h"

#include "cli/answers/rebuild/recurrence.h"
#include "shared/tools/caches.h"
#include "shared/tools/project_files.h"
#include "shared/tools/tool.h"

#include <stdlib.h>
#include <string.h>

/* A recipe that takes longer does more than look at a file. */
#define LONGEST_CHECK_US (250 * US_PER_MS)

bool cause_recurs(const struct cause *cause)
{
    return cause->reason >= REASON_UNMADE_OUTPUT;
}

static bool is_newer(const struct finder *finder, uint32_t file, int64_t than_ns)
{
    const struct file *input = &finder->files[file];

    return finder->recipes->maker[file] == NO_RECIPE &&
           (input->is_output ? file_lasts(input) : input->modified_ns > than_ns);
}

static void add_newer_input(struct finder *finder, uint32_t index, uint32_t file)
{
    const struct recipe *recipe = finder_recipe(finder, index);
    const struct build *origin = build_origin(finder->build, recipe->first_line);
    const struct file *input = &finder->files[file];

    if (!input->is_output &&
        input->modified_ns - origin->start_time_ns > origin->end_us * NS_PER_US)
        finder_add_file_root(finder, index, REASON_FUTURE_INPUT, file);
    else if (file_is_new(finder->build, recipe->first_line, input))
        finder_add_file_root(finder, index, REASON_REWRITTEN_INPUT, file);
    else if (!recipe->keeps_old || !recipe->lists_all)
        finder_add_file_root(finder, index, REASON_NEWER_INPUT, file);
    /* Otherwise it is a rule like automake's for config.h, which only checks that the file is
     * there. */
    else if (recipe->cpu_us >= LONGEST_CHECK_US || recipe->product != NO_FILE ||
             finder_recipe_has_read(finder, recipe, file))
        FOR_EACH_RULE_OUTPUT (output, finder->build,
                              &finder->build->programs.items[recipe->last_line])
            finder_add_file_root(finder, index, REASON_OUTPUT_STAYS_OLD, output.file)->other_file =
                file;
}

/* Whether the tool would surely run the recipe for a change to a file that it reads. */
static bool is_heeded(const struct finder *finder, const struct recipe *recipe, uint32_t program,
                      const char *path)
{
    return (!recipe->has_rule || recipe->writes_dependencies ||
            finder_forcing_input(finder->causes, recipe) != NO_FILE) &&
           project_file_is_own(finder->build, program, path) && !project_file_is_library(path);
}

/* A tool hears of files outside the project only from compilers and linkers. */
static bool may_be_heeded(const struct finder *finder, uint32_t program, const char *path)
{
    return project_file_is_own(finder->build, program, path) ||
           tool_compiles_or_links(tool_of_program(&finder->build->programs.items[program]).tool);
}

/* What the build itself replaces is some program's own state. */
static void add_newer_reads(struct finder *finder, uint32_t index, bool only_sure)
{
    const struct recipe *recipe = finder_recipe(finder, index);

    if (recipe->newest_ns < 0 ||
        (recipe->lists_all && finder_forcing_input(finder->causes, recipe) == NO_FILE))
        return;
    FOR_EACH_RECIPE_PROGRAM (at, finder->recipes, recipe) {
        const struct program *program = &finder->build->programs.items[at];

        FOR_EACH_READ (read, finder->build, program) {
            const char *path = finder->files[read.file].path;

            if (is_newer(finder, read.file, recipe->newest_ns) && !finder->is_replaced[read.file] &&
                !caches_hold(program, path) &&
                (only_sure ? is_heeded(finder, recipe, at, path) : may_be_heeded(finder, at, path)))
                add_newer_input(finder, index, read.file);
        }
    }
}

static void look_for_changes(struct finder *finder, uint32_t index)
{
    const struct recipe *recipe = finder_recipe(finder, index);

    if (recipe->scheduler == NO_PROGRAM || recipe->unmade != NO_FILE || recipe->oldest_ns < 0)
        return;
    FOR_EACH_RULE_INPUT (input, finder->build, recipe_first_program(finder->recipes, recipe))
        if (is_newer(finder, input.file, recipe->oldest_ns))
            add_newer_input(finder, index, input.file);
    add_newer_reads(finder, index, true);
    /* make itself pays no heed to commands. */
    if (!recipe->lists_all && recipe->product != NO_FILE &&
        command_change_find(finder->recipes, recipe, finder->earlier, &finder->text) ==
            COMMAND_CHANGED)
        finder_add_command_root(finder, index);
}

/* A program that does not load the probe may have removed the old output unseen. */
static bool was_watched(const struct finder *finder, const struct recipe *recipe)
{
    FOR_EACH_RECIPE_PROGRAM (program, finder->recipes, recipe)
        if (finder->build->programs.items[program].seen != SEEN_PROBE &&
            !finder->build->programs.items[program].forked)
            return false;
    return build_origin(finder->build, recipe->first_line)->has_reads;
}

static void look_for_rest(struct finder *finder, uint32_t index)
{
    const struct recipe *recipe = finder_recipe(finder, index);
    /* A driver's steps write new files whether or not it looked for them. */
    bool is_missing = recipe->missing != NO_FILE && was_watched(finder, recipe) &&
                      !role_drives(finder->recipes->graph->steps.roles[recipe->scheduler]);
    bool is_first = finder->recipes->replacer_count == 0 &&
                    finder->recipes->producer_count > MOST_MISSING_OUTPUTS;

    if (!(is_missing && recipe->has_rule) &&
        command_change_find(finder->recipes, recipe, finder->earlier, &finder->text) >=
            COMMAND_DIFFERS &&
        !recipe->lists_all)
        finder_add_command_root(finder, index);
    else if (is_missing && is_first)
        finder_add_root(finder, index, REASON_FIRST_BUILD, recipe->missing, 0);
    else if (is_missing)
        finder_add_file_root(finder, index, REASON_MISSING_OUTPUT, recipe->missing);
    else
        add_newer_reads(finder, index, false);
    if (!finder->is_explained[index])
        finder_add_root(finder, index, REASON_UNKNOWN, NO_FILE, 0);
}

/* One that failed, or was not watched, may have been meant to make something. */
static bool needs_cause(const struct finder *finder, const struct recipe *recipe)
{
    const struct step *last = recipe_step(finder->recipes, recipe->last_step);

    if (recipe->scheduler == NO_PROGRAM || recipe->unmade != NO_FILE || recipe->is_shell_call)
        return false;
    return recipe->product != NO_FILE ||
           (!recipe->wraps_scheduler &&
            (!was_watched(finder, recipe) || (recipe->has_rule && last->status != 0)));
}

static int compare_causes(const void *left, const void *right)
{
    const struct cause *a = left, *b = right;

    return a->cpu_us != b->cpu_us ? COMPARE(b->cpu_us, a->cpu_us) : COMPARE(a->file, b->file);
}

/* An input that one of the steps that it causes writes again is newer in the next build too. */
static void notice_loop(struct finder *finder, struct cause *cause)
{
    if (cause->reason != REASON_NEWER_INPUT || !finder->is_replaced[cause->file])
        return;
    for (uint32_t i = 0; i < finder->build->files.count; i++) {
        uint32_t maker = finder->recipes->maker[i];

        if (finder->files[i].replaces == cause->file && maker != NO_RECIPE &&
            finder->causes->is_reached[maker] && finder->causes->feed_into[maker] != NO_FEED)
            cause->reason = REASON_ALWAYS_WRITTEN;
    }
}

static void weigh(struct finder *finder)
{
    struct causes *causes = finder->causes;

    for (size_t i = 0; i < causes->list.count; i++) {
        struct cause *cause = &causes->list.items[i];

        causes_follow(causes, cause);
        for (size_t at = 0; at < causes->reached.count; at++) {
            const struct recipe *recipe = finder_recipe(finder, causes->reached.items[at]);

            cause->root_step_count += at < cause->roots.count ? recipe->step_count : 0;
            cause->step_count += recipe->step_count;
            cause->cpu_us += recipe->cpu_us;
        }
        notice_loop(finder, cause);
    }
    for (uint32_t i = 0; i < causes->recipes.list.count; i++) {
        causes->step_count += finder->is_explained[i] ? finder_recipe(finder, i)->step_count : 0;
        causes->cpu_us += finder->is_explained[i] ? finder_recipe(finder, i)->cpu_us : 0;
    }
    mem_sort(causes->list.items, causes->list.count, sizeof *causes->list.items, compare_causes);
}

static void judge(struct causes *causes, const struct earlier_build *earlier)
{
    const struct build *build = causes->build;
    uint32_t count = (uint32_t)causes->recipes.list.count;
    struct finder finder = {causes,
                            &causes->recipes,
                            build,
                            build->files.items,
                            earlier,
                            .is_explained = mem_alloc(count, sizeof(bool)),
                            .is_replaced = mem_alloc(build->files.count, sizeof(bool))};

    recipes_add_feeds(&causes->recipes);
    causes->feed_into = mem_alloc(count, sizeof *causes->feed_into);
    causes->is_reached = mem_alloc(count, sizeof *causes->is_reached);
    for (size_t i = 0; i < build->files.count; i++)
        if (finder.files[i].replaces != NO_FILE)
            finder.is_replaced[finder.files[i].replaces] = true;
    for (uint32_t i = 0; i < count; i++)
        look_for_changes(&finder, i);
    for (uint32_t i = 0; i < count; i++)
        recurrence_look_at(&finder, i);
    /* A recipe that starts a sub-build may go on to use what that made. */
    for (int wraps = 0; wraps <= 1; wraps++)
        for (uint32_t i = 0; i < count; i++)
            if (!finder.is_explained[i] && finder_recipe(&finder, i)->wraps_scheduler == wraps &&
                needs_cause(&finder, finder_recipe(&finder, i)))
                look_for_rest(&finder, i);
    weigh(&finder);
    map_free(&finder.cause_by_key);
    free(finder.is_explained);
    free(finder.is_replaced);
    buffer_free(&finder.text);
}

void causes_find(const struct graph *graph, const struct earlier_build *earlier,
                 struct causes *causes)
{
    *causes = (struct causes){graph->build, .has_earlier = earlier};
    recipes_find(graph, &causes->recipes);
    judge(causes, earlier);
}

void causes_find_if_rebuilt(const struct graph *graph, struct causes *causes)
{
    *causes = (struct causes){.build = graph->build};
    if (!graph->build->has_reads)
        return;
    recipes_find(graph, &causes->recipes);
    if (causes->recipes.replacer_count > 0 || causes->recipes.producer_count == 0)
        judge(causes, NULL);
}

void causes_free(struct causes *causes)
{
    for (size_t i = 0; i < causes->list.count; i++)
        free(causes->list.items[i].roots.items);
    free(causes->list.items);
    free(causes->reached.items);
    free(causes->feed_into);
    free(causes->is_reached);
    recipes_free(&causes->recipes);
    pool_free(&causes->pool);
}
