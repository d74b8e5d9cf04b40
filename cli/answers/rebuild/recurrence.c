#include "cli/answers/rebuild/recurrence.h"

#include "shared/base/path.h"
#include "shared/tools/project_files.h"
#include "shared/tools/tool.h"

#include <string.h>

/* Whether it, or its scheduler, read one of its outputs before it replaced that: it runs, or
 * writes, only if something differs. */
static bool compares_first(const struct finder *finder, const struct recipe *recipe)
{
    FOR_EACH_RECIPE_PROGRAM (program, finder->recipes, recipe) {
        FOR_EACH_ACCESS (access, finder->build, &finder->build->programs.items[program]) {
            const struct file *file = &finder->files[access->file];

            if (access->kind == ACCESS_WRITE && file->replaces != NO_FILE &&
                !project_file_lists_dependencies(file->path) &&
                (finder_recipe_has_read(finder, recipe, file->replaces) ||
                 finder_has_read(finder, recipe->scheduler, file->replaces)))
                return true;
        }
    }
    return false;
}

static bool leads_to_work(struct finder *finder, uint32_t index)
{
    finder_follow(finder->causes, &index, 1, NULL);
    for (size_t i = 1; i < finder->causes->reached.count; i++)
        if (finder_recipe(finder, finder->causes->reached.items[i])->product != NO_FILE)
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
    for (const char *goal; call.tool && (goal = tool_take_goal(&call));)
        if (!words_listed(goal, "all"))
            return true;
    return false;
}

/* Most such rules are phony ones that print, test or start a sub-build. */
static void look_at_unmade_output(struct finder *finder, uint32_t index)
{
    const struct recipe *recipe = finder_recipe(finder, index);
    bool causes_work = leads_to_work(finder, index);
    bool is_work = recipe->product != NO_FILE ? !compares_first(finder, recipe)
                                              : has_extension(finder->files[recipe->unmade].path);

    if (causes_work || (is_work && !recipe->wraps_scheduler))
        finder_add_file_root(finder, index, REASON_UNMADE_OUTPUT, recipe->unmade)->is_meant =
            is_named_goal(finder, recipe) ||
            (!causes_work &&
             (has_special_goal(finder, recipe) ||
              (recipe->oldest_ns < 0 && !has_extension(finder->files[recipe->unmade].path))));
}

/* A script's command runs each time, and matters only if a tool then finds its output new. */
static void look_at_command(struct finder *finder, uint32_t index)
{
    const struct recipe *recipe = finder_recipe(finder, index);

    if (recipe->oldest_ns >= 0 && leads_to_work(finder, index))
        finder_add_file_root(finder, index, REASON_REWRITTEN_INPUT, recipe->product);
}

/* Such a build also sets itself up, by rules that the next one will not reach. */
static bool is_mostly_from_clean(const struct recipes *recipes)
{
    return !recipes_are_incremental(recipes) && recipes->producer_count > MOST_MISSING_OUTPUTS;
}

void recurrence_look_at(struct finder *finder, uint32_t index)
{
    const struct recipe *recipe = finder_recipe(finder, index);
    uint32_t force = finder_forcing_input(finder->causes, recipe);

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
        finder_add_command_root(finder, index);
    else if (compares_first(finder, recipe))
        finder_add_file_root(finder, index, REASON_REWRITTEN_INPUT, recipe->product);
    else if (force != NO_FILE)
        finder_add_file_root(finder, index, REASON_FORCED, recipe->product)->other_file = force;
    else if (leads_to_work(finder, index))
        finder_add_file_root(finder, index, REASON_ALWAYS_WRITTEN, recipe->product);
}
