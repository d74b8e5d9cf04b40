/* Two recipes that wrote one file at once. The trace has the time at which a file was opened but
 * not when it was closed, so this goes by what each recipe did with the file before and after. */
#include "cli/answers/findings/races/uses.h"

#include <stdlib.h>

/* Writes times reads, for a file that thousands of steps take turns at. */
#define MAX_WORK_FOR_A_PLACE 2000000

struct readings {
    ARRAY(struct use) list; /* by place and time, of the places that several recipes wrote */
    size_t first, end;      /* those of the place at hand */
};

static bool has_several_writers(const struct uses *uses, const struct place *place)
{
    const struct use *writes = uses->writes.items;

    for (uint32_t i = 1; i < place->write_count && !place->is_exempt; i++)
        if (uses->recipe_of_program[writes[place->first_write + i].program] !=
            uses->recipe_of_program[writes[place->first_write].program])
            return true;
    return false;
}

/* Only a recipe that also wrote the place matters. A source was read before any write. */
static void find_readings(const struct uses *uses, const bool *is_contended, struct readings *found)
{
    const struct build *build = uses->context->build;
    bool any_had_source = false;

    for (size_t i = 0; i < uses->places.count; i++)
        any_had_source |= is_contended[i] && uses->places.items[i].had_source;
    for (uint32_t i = 0; i < build->programs.count; i++) {
        FOR_EACH_ACCESS (access, build, &uses->programs[i]) {
            struct use read = uses_of_access(uses, i, access);

            if (access->kind == ACCESS_READ && read.place != NO_PLACE && is_contended[read.place] &&
                uses_recipe_wrote(uses, i, read.place))
                *ARRAY_PUSH(&found->list) = read;
        }
        if (!any_had_source)
            continue;
        FOR_EACH_READ (read, build, &uses->programs[i]) {
            uint32_t place = uses->place_of_file[read.file];

            if (place != NO_PLACE && is_contended[place] &&
                !build->files.items[read.file].is_output && uses_recipe_wrote(uses, i, place))
                *ARRAY_PUSH(&found->list) = (struct use){-1, i, read.file, .place = place};
        }
    }
    mem_sort(found->list.items, found->list.count, sizeof *found->list.items, uses_compare);
}

/* What the two recipes read of the place, around the writes of `first` and then `second`. */
struct history {
    bool first_updated;    /* the first had read the file that it then replaced */
    bool first_was_done;   /* it read its own file back before the second wrote */
    bool first_got_second; /* it read the second's file */
    bool second_got_first; /* the second read the first's file before it wrote */
    bool second_got_older; /* it read the file before the first wrote */
};

static struct history history_of(const struct uses *uses, const struct readings *readings,
                                 const struct use *first, const struct use *second)
{
    const uint32_t *recipes = uses->recipe_of_program;
    struct history history = {0};

    for (size_t i = readings->first; i < readings->end; i++) {
        const struct use *read = &readings->list.items[i];
        bool is_before = read->time_us < first->time_us;
        bool is_after = read->time_us > second->time_us;

        /* Renaming a file counts as reading it. */
        if (recipes[read->program] == recipes[first->program]) {
            history.first_updated |=
                is_before && (read->file != first->file || !uses_is_renamed(uses, read));
            history.first_was_done |= !is_before && !is_after && !uses_is_renamed(uses, read);
            history.first_got_second |= is_after && read->file == second->file;
        } else if (recipes[read->program] == recipes[second->program]) {
            history.second_got_first |= !is_before && !is_after && read->file == first->file;
            history.second_got_older |=
                is_before && (read->file != second->file || !uses_is_renamed(uses, read));
        }
    }
    return history;
}

static bool step_takes_lock(const struct uses *uses, uint32_t program)
{
    for (uint32_t i = uses_step_of(uses, program)->first; i != NO_PROGRAM;
         i = uses->context->steps->next_program[i])
        if (sharing_takes_lock(&uses->programs[i]))
            return true;
    return false;
}

/* Whether the result depends on which of the two came last. */
static bool last_one_wins(const struct uses *uses, const struct history *history,
                          const struct use *first, const struct use *second)
{
    const struct file *files = uses->context->build->files.items;
    bool both_went = first->file != second->file &&
                     files[first->file].marks & files[second->file].marks & MARK_REMOVED;
    bool both_replace = first->file != second->file && uses_is_renamed(uses, first) &&
                        uses_is_renamed(uses, second);

    if (history->second_got_first || history->first_was_done || both_went ||
        files[second->file].size == 0)
        return false;
    /* Each putting a whole file in place is safe, unless one so undoes the other's update. */
    if (both_replace && !(history->first_updated && history->second_got_older))
        return false;
    return uses_step_of(uses, second->program)->start_us <
               uses_step_of(uses, first->program)->end_us &&
           !(step_takes_lock(uses, first->program) && step_takes_lock(uses, second->program)) &&
           !uses_may_be_private(uses, first, second->program);
}

static bool add_conflict(struct uses *uses, const struct readings *readings,
                         const struct use *first, const struct use *second)
{
    struct race race = {RACE_CONFLICT, *first, *second,
                        order_between(&uses->search, first->program, second->program)};

    if (!order_is_none(&race.order))
        return false;

    struct history history = history_of(uses, readings, first, second);
    if (history.first_got_second && !history.first_updated && !history.second_got_first)
        race.kind = RACE_CLOBBERED;
    else if (!last_one_wins(uses, &history, first, second))
        return false;
    *ARRAY_PUSH(&uses->races) = race;
    return true;
}

/* Compares each write with the one before, if that was another recipe's. */
static void examine_place(struct uses *uses, const struct readings *readings, struct place *place)
{
    const struct use *last = NULL;
    size_t work_left = MAX_WORK_FOR_A_PLACE;

    for (uint32_t i = 0; i < place->write_count && !place->has_conflict; i++) {
        const struct use *write = &uses->writes.items[place->first_write + i];

        if (sharing_only_touches(&uses->programs[write->program]))
            continue;
        if (last &&
            uses->recipe_of_program[last->program] != uses->recipe_of_program[write->program]) {
            if (work_left < readings->end - readings->first)
                return;
            work_left -= readings->end - readings->first;
            place->has_conflict = add_conflict(uses, readings, last, write);
        }
        last = write;
    }
}

void races_find_conflicts(struct uses *uses)
{
    bool *is_contended = mem_alloc(uses->places.count, sizeof *is_contended);
    struct readings readings = {0};

    for (size_t i = 0; i < uses->places.count; i++)
        is_contended[i] = has_several_writers(uses, &uses->places.items[i]);
    find_readings(uses, is_contended, &readings);
    for (size_t i = 0; i < uses->places.count; i++) {
        readings.first = readings.end;
        while (readings.end < readings.list.count && readings.list.items[readings.end].place == i)
            readings.end++;
        if (is_contended[i])
            examine_place(uses, &readings, &uses->places.items[i]);
    }
    free(readings.list.items);
    free(is_contended);
}
