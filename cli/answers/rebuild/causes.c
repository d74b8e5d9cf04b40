/* Recipes are judged in three rounds. First come those with a newer input or a new command, and
 * then those that run on every build. Whatever none of these led to is a root of its own. */
#include "cli/answers/rebuild/causes.h"

#include "cli/answers/findings/context.h"
#include "shared/base/hash.h"
#include "shared/base/path.h"
#include "shared/tools/caches.h"
#include "shared/tools/project_files.h"
#include "shared/tools/tool.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_MISSING_OUTPUTS = 10 /* in a build that replaced none */
};

struct finder {
    struct causes *causes;
    struct recipes *recipes;
    const struct build *build;
    const struct file *files;
    const struct earlier_build *earlier;
    struct map cause_by_key;
    bool *is_explained; /* by recipe */
    bool *is_replaced;  /* by file */
    struct buffer text;
};

bool cause_recurs(const struct cause *cause)
{
    return cause->reason >= REASON_UNMADE_OUTPUT;
}

static const struct recipe *recipe_at(const struct finder *finder, uint32_t index)
{
    return &finder->recipes->list.items[index];
}

/* An input that is absent and that no recipe stands for, as FORCE is; or NO_FILE. */
static uint32_t forcing_input(const struct causes *causes, const struct recipe *recipe)
{
    FOR_EACH_RULE_INPUT (input, causes->build, recipe_first_program(&causes->recipes, recipe))
        if (causes->build->files.items[input.file].is_absent &&
            causes->recipes.maker[input.file] == NO_RECIPE)
            return input.file;
    return NO_FILE;
}

/* A recipe whose output never exists would have run anyway, unless it is only a link in a chain of
 * such. */
static bool carries_cause(const struct causes *causes, const struct feed *feed)
{
    const struct recipe *to = &causes->recipes.list.items[feed->to];

    if (to->unmade != NO_FILE)
        return feed->file != NO_FILE && causes->build->files.items[feed->file].is_absent;
    return feed->is_listed || !to->lists_all || forcing_input(causes, to) != NO_FILE;
}

static void reach(struct causes *causes, uint32_t recipe, uint32_t feed)
{
    if (causes->is_reached[recipe])
        return;
    causes->is_reached[recipe] = true;
    causes->feed_into[recipe] = feed;
    *ARRAY_PUSH(&causes->reached) = recipe;
}

static void follow(struct causes *causes, const uint32_t *roots, size_t count, const bool *known)
{
    const struct feed *feeds = causes->recipes.feeds.items;

    while (causes->reached.count > 0)
        causes->is_reached[causes->reached.items[--causes->reached.count]] = false;
    for (size_t i = 0; i < count; i++)
        reach(causes, roots[i], NO_FEED);
    for (size_t i = 0; i < causes->reached.count; i++)
        for (uint32_t at = causes->recipes.list.items[causes->reached.items[i]].last_feed;
             at != NO_FEED; at = feeds[at].earlier)
            if (!(known && known[feeds[at].to]) && carries_cause(causes, &feeds[at]))
                reach(causes, feeds[at].to, at);
}

void causes_follow(struct causes *causes, const struct cause *cause)
{
    follow(causes, cause->roots.items, cause->roots.count, NULL);
}

/* Recipes with the same `key` and reason share a cause. */
static struct cause *add_root(struct finder *finder, uint32_t recipe, enum reason reason,
                              uint32_t file, uint64_t key)
{
    struct causes *causes = finder->causes;
    uint32_t index = map_get(&finder->cause_by_key, key = hash_mix(hash_mix(0, key), reason));

    if (index == MAP_ABSENT) {
        map_put(&finder->cause_by_key, key, index = (uint32_t)causes->list.count);
        *ARRAY_PUSH(&causes->list) = (struct cause){reason, file, .other_file = NO_FILE};
    }

    struct cause *cause = &causes->list.items[index];
    if (cause->roots.count == 0 || cause->roots.items[cause->roots.count - 1] != recipe)
        *ARRAY_PUSH(&cause->roots) = recipe;
    if (!finder->is_explained[recipe]) {
        follow(causes, &recipe, 1, finder->is_explained);
        for (size_t i = 0; i < causes->reached.count; i++)
            finder->is_explained[causes->reached.items[i]] = true;
    }
    return cause;
}

static struct cause *add_file_root(struct finder *finder, uint32_t recipe, enum reason reason,
                                   uint32_t file)
{
    const char *path = finder->files[file].path;

    return add_root(finder, recipe, reason, file, hash_bytes(path, strlen(path)));
}

static void add_command_root(struct finder *finder, uint32_t recipe)
{
    add_root(finder, recipe, REASON_NEW_COMMAND, recipe_at(finder, recipe)->product,
             hash_bytes(finder->text.data, finder->text.size))
        ->change = pool_intern(&finder->causes->pool, finder->text.data);
}

static bool is_newer(const struct finder *finder, uint32_t file, int64_t than_ns)
{
    const struct file *input = &finder->files[file];

    return finder->recipes->maker[file] == NO_RECIPE &&
           (input->is_output ? file_lasts(input) : input->modified_ns > than_ns);
}

static bool has_read(const struct finder *finder, uint32_t program, uint32_t file)
{
    FOR_EACH_READ (read, finder->build, &finder->build->programs.items[program])
        if (read.file == file)
            return true;
    return false;
}

static bool recipe_has_read(const struct finder *finder, const struct recipe *recipe, uint32_t file)
{
    FOR_EACH_RECIPE_PROGRAM (program, finder->recipes, recipe)
        if (has_read(finder, program, file))
            return true;
    return false;
}

static void add_newer_input(struct finder *finder, uint32_t index, uint32_t file)
{
    const struct recipe *recipe = recipe_at(finder, index);
    const struct build *origin = build_origin(finder->build, recipe->first_line);
    const struct file *input = &finder->files[file];

    if (!input->is_output &&
        input->modified_ns - origin->start_time_ns > origin->end_us * NS_PER_US)
        add_file_root(finder, index, REASON_FUTURE_INPUT, file);
    else if (file_is_new(finder->build, recipe->first_line, input))
        add_file_root(finder, index, REASON_REWRITTEN_INPUT, file);
    else if (!recipe->keeps_old || !recipe->lists_all)
        add_file_root(finder, index, REASON_NEWER_INPUT, file);
    /* Otherwise it is a rule like automake's for config.h, which only checks that the file is
     * there. */
    else if (recipe->cpu_us >= NOTICEABLE_US || recipe->product != NO_FILE ||
             recipe_has_read(finder, recipe, file))
        FOR_EACH_RULE_OUTPUT (output, finder->build,
                              &finder->build->programs.items[recipe->last_line])
            add_file_root(finder, index, REASON_OUTPUT_STAYS_OLD, output.file)->other_file = file;
}

/* Whether the tool would surely run the recipe for a change to a file that it reads. */
static bool is_heeded(const struct finder *finder, const struct recipe *recipe, uint32_t program,
                      const char *path)
{
    return (!recipe->has_rule || recipe->writes_dependencies ||
            forcing_input(finder->causes, recipe) != NO_FILE) &&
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
    const struct recipe *recipe = recipe_at(finder, index);

    if (recipe->newest_ns < 0 ||
        (recipe->lists_all && forcing_input(finder->causes, recipe) == NO_FILE))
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
    const struct recipe *recipe = recipe_at(finder, index);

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
        add_command_root(finder, index);
}

/* Whether it, or its scheduler, read one of its outputs before it replaced that: it runs, or
 * writes, only if something differs. */
static bool compares_first(const struct finder *finder, const struct recipe *recipe)
{
    FOR_EACH_RECIPE_PROGRAM (program, finder->recipes, recipe) {
        FOR_EACH_ACCESS (access, finder->build, &finder->build->programs.items[program]) {
            const struct file *file = &finder->files[access->file];

            if (access->kind == ACCESS_WRITE && file->replaces != NO_FILE &&
                !project_file_lists_dependencies(file->path) &&
                (recipe_has_read(finder, recipe, file->replaces) ||
                 has_read(finder, recipe->scheduler, file->replaces)))
                return true;
        }
    }
    return false;
}

static bool leads_to_work(struct finder *finder, uint32_t index)
{
    follow(finder->causes, &index, 1, NULL);
    for (size_t i = 1; i < finder->causes->reached.count; i++)
        if (recipe_at(finder, finder->causes->reached.items[i])->product != NO_FILE)
            return true;
    return false;
}

static bool has_extension(const char *path)
{
    const char *dot = strrchr(path_base(path), '.');

    return dot && dot[1] && !strpbrk(dot, "_-");
}

static bool is_named_goal(const struct finder *finder, const struct recipe *recipe)
{
    struct tool_call call = tool_of_program(&finder->build->programs.items[recipe->scheduler]);
    const char *name = path_base(finder->files[recipe->unmade].path);

    return !has_extension(name) && !words_listed(name, "all") && !strchr(name, ' ') &&
           tool_has_argument(&call, name);
}

/* Whether the user asked for something other than the usual build. */
static bool has_special_goal(const struct finder *finder, const struct recipe *recipe)
{
    const struct program *programs = finder->build->programs.items;
    struct tool_call call = {0};

    for (uint32_t i = programs[recipe->first_line].parent; i != NO_PROGRAM; i = programs[i].parent)
        if (program_has_trait(&programs[i], TOOL_SCHEDULES) &&
            tool_of_program(&programs[i]).tool->style == STYLE_MAKE)
            call = tool_of_program(&programs[i]);
    for (const char *goal; call.tool && (goal = tool_take_operand(&call));)
        if (!words_is_assignment(goal) && !words_listed(goal, "all") &&
            strspn(goal, "0123456789") < strlen(goal))
            return true;
    return false;
}

/* Most such rules are phony ones that print, test or start a sub-build. */
static void look_at_unmade_output(struct finder *finder, uint32_t index)
{
    const struct recipe *recipe = recipe_at(finder, index);
    bool causes_work = leads_to_work(finder, index);
    bool is_work = recipe->product != NO_FILE ? !compares_first(finder, recipe)
                                              : has_extension(finder->files[recipe->unmade].path);

    if (causes_work || (is_work && !recipe->wraps_scheduler))
        add_file_root(finder, index, REASON_UNMADE_OUTPUT, recipe->unmade)->is_meant =
            is_named_goal(finder, recipe) ||
            (!causes_work &&
             (has_special_goal(finder, recipe) ||
              (recipe->oldest_ns < 0 && !has_extension(finder->files[recipe->unmade].path))));
}

/* A script's command runs each time, and matters only if a tool then finds its output new. */
static void look_at_command(struct finder *finder, uint32_t index)
{
    const struct recipe *recipe = recipe_at(finder, index);

    if (recipe->oldest_ns >= 0 && leads_to_work(finder, index))
        add_file_root(finder, index, REASON_REWRITTEN_INPUT, recipe->product);
}

/* Such a build also sets itself up, by rules that the next one will not reach. */
static bool is_mostly_from_clean(const struct recipes *recipes)
{
    return !recipes_are_incremental(recipes) && recipes->producer_count > MOST_MISSING_OUTPUTS;
}

static void look_for_recurrence(struct finder *finder, uint32_t index)
{
    const struct recipe *recipe = recipe_at(finder, index);
    uint32_t force = forcing_input(finder->causes, recipe);

    if (finder->is_explained[index] || is_mostly_from_clean(finder->recipes))
        return;
    if (recipe->scheduler == NO_PROGRAM) {
        look_at_command(finder, index);
        return;
    }
    if (recipe->unmade != NO_FILE) {
        look_at_unmade_output(finder, index);
        return;
    }
    if (recipe->product == NO_FILE || recipe->oldest_ns < 0 ||
        (force == NO_FILE && !recipe->is_shell_call))
        return;
    if (command_change_find(finder->recipes, recipe, finder->earlier, &finder->text) >=
        COMMAND_DIFFERS)
        add_command_root(finder, index);
    else if (compares_first(finder, recipe))
        add_file_root(finder, index, REASON_REWRITTEN_INPUT, recipe->product);
    else if (force != NO_FILE)
        add_file_root(finder, index, REASON_FORCED, recipe->product)->other_file = force;
    else if (leads_to_work(finder, index))
        add_file_root(finder, index, REASON_ALWAYS_WRITTEN, recipe->product);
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
    const struct recipe *recipe = recipe_at(finder, index);
    /* A driver's steps write new files whether or not it looked for them. */
    bool is_missing = recipe->missing != NO_FILE && was_watched(finder, recipe) &&
                      !role_drives(finder->recipes->graph->steps.roles[recipe->scheduler]);
    bool is_first = finder->recipes->replacer_count == 0 &&
                    finder->recipes->producer_count > MOST_MISSING_OUTPUTS;

    if (!(is_missing && recipe->has_rule) &&
        command_change_find(finder->recipes, recipe, finder->earlier, &finder->text) >=
            COMMAND_DIFFERS &&
        !recipe->lists_all)
        add_command_root(finder, index);
    else if (is_missing && is_first)
        add_root(finder, index, REASON_FIRST_BUILD, recipe->missing, 0);
    else if (is_missing)
        add_file_root(finder, index, REASON_MISSING_OUTPUT, recipe->missing);
    else
        add_newer_reads(finder, index, false);
    if (!finder->is_explained[index])
        add_root(finder, index, REASON_UNKNOWN, NO_FILE, 0);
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
            const struct recipe *recipe = recipe_at(finder, causes->reached.items[at]);

            cause->root_step_count += at < cause->roots.count ? recipe->step_count : 0;
            cause->step_count += recipe->step_count;
            cause->cpu_us += recipe->cpu_us;
        }
        notice_loop(finder, cause);
    }
    for (uint32_t i = 0; i < causes->recipes.list.count; i++) {
        causes->step_count += finder->is_explained[i] ? recipe_at(finder, i)->step_count : 0;
        causes->cpu_us += finder->is_explained[i] ? recipe_at(finder, i)->cpu_us : 0;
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
        look_for_recurrence(&finder, i);
    /* A recipe that starts a sub-build may go on to use what that made. */
    for (int wraps = 0; wraps <= 1; wraps++)
        for (uint32_t i = 0; i < count; i++)
            if (!finder.is_explained[i] && recipe_at(&finder, i)->wraps_scheduler == wraps &&
                needs_cause(&finder, recipe_at(&finder, i)))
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
