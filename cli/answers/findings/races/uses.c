#include "cli/answers/findings/races/uses.h"

#include "shared/base/hash.h"
#include "shared/base/path.h"
#include "shared/graph/schedulers.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const struct step *uses_step_of(const struct uses *uses, uint32_t program)
{
    return &uses->context->steps->items[uses->step_of_program[program]];
}

static const char *target_of(const struct uses *uses, uint32_t program)
{
    return scheduler_target_name(uses->context->graph, uses_step_of(uses, program)->first);
}

static void find_steps(struct uses *uses)
{
    const uint32_t *own = uses->context->steps->of_program;
    size_t count = uses->context->build->programs.count;

    uses->step_of_program = mem_alloc(count, sizeof *uses->step_of_program);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t parent = uses->programs[i].parent;
        bool is_script = own[i] == NO_STEP && parent < i &&
                         program_has_trait(&uses->programs[i], TOOL_IN_SEQUENCE);

        uses->step_of_program[i] = own[is_script ? parent : i];
    }
}

/* Configure's checks do not count. Nor does a server that outlives its step, as it works for
 * other steps too. */
static void find_recipes(struct uses *uses)
{
    const struct finding_context *context = uses->context;
    size_t count = context->build->programs.count;
    bool *is_served = mem_alloc(count, sizeof *is_served);
    struct map recipe_by_target = {0};

    uses->recipe_of_program = mem_alloc(count, sizeof *uses->recipe_of_program);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t step = uses->step_of_program[i], parent = uses->programs[i].parent;

        is_served[i] =
            (parent < i && is_served[parent]) ||
            (step != NO_STEP && uses->programs[i].end_us > uses_step_of(uses, i)->end_us);
        if (is_served[i] || context->configurer[i] != NO_PROGRAM)
            step = NO_STEP;

        const char *target = step == NO_STEP ? NULL : target_of(uses, i);
        if (target) {
            uint64_t key = hash_mix(hash_text(target), uses_step_of(uses, i)->scheduler);

            step = MIN_OF(step, map_get(&recipe_by_target, key));
            map_put(&recipe_by_target, key, step);
        }
        uses->recipe_of_program[i] = step;
    }
    map_free(&recipe_by_target);
    free(is_served);
}

uint32_t uses_place_at(const struct uses *uses, const char *path)
{
    return map_get(&uses->place_by_path, hash_text(path));
}

static void find_places(struct uses *uses)
{
    const struct build *build = uses->context->build;

    uses->place_of_file = mem_alloc(build->files.count, sizeof *uses->place_of_file);
    for (size_t i = 0; i < build->files.count; i++)
        uses->place_of_file[i] = NO_PLACE;
    for (size_t i = 0; i < build->files.count; i++) {
        const struct file *file = &build->files.items[i];
        uint32_t place = file->is_output ? uses_place_at(uses, file->path) : NO_PLACE;

        if (!file->is_output || file->is_cache)
            continue;
        if (place >= uses->places.count) {
            place = (uint32_t)uses->places.count;
            map_put(&uses->place_by_path, hash_text(file->path), place);
            ARRAY_PUSH(&uses->places)->path = file->path;
        }
        uses->place_of_file[i] = place;
        if (file->replaces < build->files.count && !build->files.items[file->replaces].is_output) {
            uses->place_of_file[file->replaces] = place;
            uses->places.items[place].had_source = true;
        }
    }
}

struct use uses_of_access(const struct uses *uses, uint32_t program, const struct access *access)
{
    return (struct use){uses->programs[program].start_us + MAX_OF(access->time_us, 0), program,
                        access->file, .place = uses->place_of_file[access->file]};
}

bool uses_is_renamed(const struct uses *uses, const struct use *use)
{
    return uses->context->build->files.items[use->file].marks & MARK_RENAMED;
}

int uses_compare(const void *left, const void *right)
{
    const struct use *a = left, *b = right;

    if (a->place != b->place)
        return COMPARE(a->place, b->place);
    return a->time_us != b->time_us ? COMPARE(a->time_us, b->time_us)
                                    : COMPARE(a->program, b->program);
}

static uint64_t recipe_key(const struct uses *uses, uint32_t program, uint32_t place)
{
    return (uint64_t)uses->recipe_of_program[program] << 32 | place;
}

bool uses_recipe_wrote(const struct uses *uses, uint32_t program, uint32_t place)
{
    return map_get(&uses->written, recipe_key(uses, program, place)) != MAP_ABSENT;
}

static void find_writes(struct uses *uses)
{
    const struct build *build = uses->context->build;

    for (uint32_t i = 0; i < build->programs.count; i++) {
        FOR_EACH_ACCESS (access, build, &uses->programs[i]) {
            struct use write = uses_of_access(uses, i, access);

            if (access->kind != ACCESS_WRITE || write.place == NO_PLACE ||
                uses->recipe_of_program[i] == NO_STEP)
                continue;
            *ARRAY_PUSH(&uses->writes) = write;
            map_put(&uses->written, recipe_key(uses, i, write.place), 0);
        }
    }
    mem_sort(uses->writes.items, uses->writes.count, sizeof *uses->writes.items, uses_compare);

    bool *has_later = mem_alloc(build->files.count, sizeof *has_later);
    for (uint32_t i = (uint32_t)uses->writes.count; i-- > 0;) {
        struct use *write = &uses->writes.items[i];

        uses->places.items[write->place].first_write = i;
        uses->places.items[write->place].write_count++;
        write->is_elsewhere = has_later[write->file] && uses_is_renamed(uses, write);
        has_later[write->file] = true;
    }
    free(has_later);
}

static bool is_target_of(const struct uses *uses, uint32_t program, const char *path)
{
    const char *target = target_of(uses, program);

    return target && strcmp(path_base(target), path_base(path)) == 0;
}

/* A rule's own target is a product, even if it is built up by appending or lies in logs/. */
static void judge_place(const struct uses *uses, struct place *place)
{
    bool is_updated = false, is_target = false;

    place->sharing = sharing_of_path(place->path, uses->programs[0].cwd);
    for (uint32_t i = 0; i < place->write_count; i++) {
        const struct use *write = &uses->writes.items[place->first_write + i];

        is_updated |= uses->context->build->files.items[write->file].marks & MARK_UPDATED;
        is_target |= is_target_of(uses, write->program, place->path);
    }
    place->is_exempt =
        place->sharing == SHARING_ALWAYS || (place->sharing != SHARING_NEVER && !is_target &&
                                             (is_updated || place->sharing == SHARING_LIKELY));
}

uint32_t uses_write_after(const struct uses *uses, uint32_t place, int64_t time_us)
{
    uint32_t low = uses->places.items[place].first_write;
    uint32_t high = low + uses->places.items[place].write_count;

    while (low < high) {
        uint32_t middle = low + (high - low) / 2;

        if (uses->writes.items[middle].time_us > time_us)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static bool is_in_name(char byte)
{
    return isalnum((unsigned char)byte) || (byte && strchr("._-", byte));
}

static bool step_names(const struct uses *uses, uint32_t program, const char *path)
{
    const struct program *first = &uses->programs[uses_step_of(uses, program)->first];
    struct words words = {first->argv, first->argc};
    const char *name = path_base(path);

    for (const char *word; *name && (word = words_take(&words));)
        for (const char *at = word; (at = strstr(at, name)); at++)
            if ((at == word || !is_in_name(at[-1])) && !is_in_name(at[strlen(name)]))
                return true;
    return is_target_of(uses, program, path);
}

static bool step_ran(const struct uses *uses, uint32_t program, const char *exe)
{
    for (uint32_t i = uses_step_of(uses, program)->first; i != NO_PROGRAM;
         i = uses->context->steps->next_program[i])
        if (uses->programs[i].exe && strcmp(path_base(uses->programs[i].exe), path_base(exe)) == 0)
            return true;
    return false;
}

bool uses_may_be_private(const struct uses *uses, const struct use *write, uint32_t other_program)
{
    const struct place *place = &uses->places.items[write->place];
    uint32_t first = uses_step_of(uses, write->program)->first;

    if (place->sharing == SHARING_NEVER || step_names(uses, write->program, place->path) ||
        step_names(uses, other_program, place->path))
        return false;
    for (uint32_t i = write->program; i != NO_PROGRAM && i >= first; i = uses->programs[i].parent) {
        struct tool_call call = tool_of_program(&uses->programs[i]);
        bool is_plain_shell = call.tool->style == STYLE_SHELL && tool_shell_string(&call);

        if (!is_plain_shell && uses->programs[i].exe &&
            step_ran(uses, other_program, uses->programs[i].exe))
            return true;
    }
    return false;
}

void uses_open(struct uses *uses, const struct finding_context *context)
{
    *uses =
        (struct uses){context, context->build->programs.items, .search = {.graph = context->graph}};
    find_steps(uses);
    find_recipes(uses);
    find_places(uses);
    find_writes(uses);
    for (size_t i = 0; i < uses->places.count; i++)
        judge_place(uses, &uses->places.items[i]);
}

void uses_close(struct uses *uses)
{
    order_search_free(&uses->search);
    free(uses->places.items);
    free(uses->writes.items);
    free(uses->place_of_file);
    free(uses->step_of_program);
    free(uses->recipe_of_program);
    map_free(&uses->place_by_path);
    map_free(&uses->written);
    free(uses->races.items);
}
