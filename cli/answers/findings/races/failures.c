/* Steps that failed for want of a file that another step wrote later. */
#include "cli/answers/findings/races/uses.h"
#include "shared/base/path.h"
#include "shared/tools/driver_command.h"

#include <string.h>

static bool has_failed(enum ending ending, int status)
{
    return ending == ENDING_EXIT && status != 0;
}

/* make forgives a line that starts with "-". A script's own status says little. */
static bool was_forgiven(const struct uses *uses, const struct step *step)
{
    if (step->scheduler == NO_PROGRAM)
        return false;

    const struct program *scheduler = &uses->programs[step->scheduler];
    return scheduler->ending == ENDING_EXIT && scheduler->status == 0 &&
           (program_has_trait(scheduler, TOOL_SCHEDULES) || !uses->context->failed);
}

/* What a program looked for last is what it failed on, and so is no cache. */
static bool add_if_written_later(struct uses *uses, uint32_t program, const char *path,
                                 enum race_kind kind, bool is_last_look)
{
    uint32_t index = uses_place_at(uses, path);

    if (index == NO_PLACE || uses->places.items[index].is_exempt ||
        uses_recipe_wrote(uses, program, index))
        return false;

    const struct place *place = &uses->places.items[index];
    uint32_t at = place->first_write, end = at + place->write_count;
    for (; at < end; at++) {
        const struct use *write = &uses->writes.items[at];

        if (!write->is_elsewhere && write->time_us > uses->programs[program].start_us)
            break;
        if (!write->is_elsewhere && kind == RACE_NAMED)
            return false;
    }
    if (at == end || (kind == RACE_NAMED && place->had_source))
        return false;

    struct race race = {kind,
                        {uses->programs[program].end_us, program, NO_FILE, .place = index},
                        uses->writes.items[at],
                        order_between(&uses->search, program, uses->writes.items[at].program)};
    if (race.order.kind == ORDER_FIXED || race.order.scheduler == NO_PROGRAM ||
        (kind == RACE_NAMED && race.other.time_us < race.own.time_us) ||
        (!is_last_look && uses_may_be_private(uses, &race.other, program)))
        return false;
    *ARRAY_PUSH(&uses->races) = race;
    return true;
}

/* A compiler does not look in a folder that is not there yet. So a miss of /usr/include/net/gen.h
 * also stands for net/gen.h in each folder that the command names. */
static bool examine_folders(struct uses *uses, uint32_t program, const char *miss)
{
    struct tool_call call = tool_of_program(&uses->programs[program]);
    struct buffer folder = {0}, path = {0};
    bool found = false;

    for (const char *word; !found && (word = driver_take_search_folder(&call));) {
        path_resolve(&folder, uses->programs[program].cwd, word);
        for (const char *end = strchr(miss, '/'); end && !found; end = strchr(end + 1, '/')) {
            path_resolve(&path, buffer_text(&folder), end + 1);
            found = add_if_written_later(uses, program, buffer_text(&path), RACE_MISSED, false);
        }
    }
    buffer_free(&folder);
    buffer_free(&path);
    return found;
}

static bool examine_misses(struct uses *uses, uint32_t program)
{
    const struct build *build = uses->context->build;
    const char *last_name = "";
    bool found = false;

    FOR_EACH_MISS (miss, build, &uses->programs[program])
        found |= add_if_written_later(uses, program, build->files.items[miss.file].path,
                                      RACE_MISSED, miss.left == 0);
    FOR_EACH_MISS (miss, build, &uses->programs[program]) {
        const char *path = build->files.items[miss.file].path;

        if (!found && strcmp(path_base(path), last_name) != 0)
            found = examine_folders(uses, program, path);
        last_name = path_base(path);
    }
    return found;
}

static bool examine_words(struct uses *uses, uint32_t program, struct words words)
{
    struct buffer path = {0};
    bool found = false;

    for (const char *word; !found && (word = words_take(&words));) {
        path_resolve(&path, uses->programs[program].cwd, word);
        found = add_if_written_later(uses, program, buffer_text(&path), RACE_NAMED, false);
    }
    buffer_free(&path);
    return found;
}

/* cp, mv and `test -f` ask for a file by stat, which is not recorded. */
static bool examine_command(struct uses *uses, uint32_t program)
{
    struct tool_call call = tool_of_program(&uses->programs[program]);
    const char *script = call.tool->style == STYLE_SHELL ? tool_shell_string(&call) : NULL;
    const char *end = script ? script + strlen(script) : NULL;
    struct buffer storage = {0};
    bool found = !script && examine_words(uses, program, call.arguments);

    while (!found && script != end)
        found = examine_words(uses, program, words_from_shell(&script, end, &storage));
    buffer_free(&storage);
    return found;
}

static bool examine_programs(struct uses *uses, const struct step *step,
                             bool (*examine)(struct uses *, uint32_t))
{
    for (uint32_t i = step->first; i != NO_PROGRAM; i = uses->context->steps->next_program[i])
        if (has_failed(uses->programs[i].ending, uses->programs[i].status) &&
            uses->recipe_of_program[i] != NO_STEP && examine(uses, i))
            return true;
    return false;
}

void races_find_failures(struct uses *uses)
{
    const struct steps *steps = uses->context->steps;

    for (const struct step *step = steps->items; step < steps->items + steps->count; step++)
        if (has_failed(step->ending, step->status) && !was_forgiven(uses, step) &&
            !examine_programs(uses, step, examine_misses))
            examine_programs(uses, step, examine_command);
}
