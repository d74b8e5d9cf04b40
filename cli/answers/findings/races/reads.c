/* Steps that read a file with nothing to order them after its writer, or before its next one. */
#include "cli/answers/findings/races/uses.h"

#include <stdlib.h>

enum {
    MAX_LATER_WRITES = 16, /* of one place, that are looked at for a read */
    MAX_OTHER_RUNS = 256,  /* of one scheduler; with more, one is taken to be the reader's */
};

struct finder {
    struct uses *uses;
    /* Runs of schedulers with one sharing_scheduler_key. Both are made when first needed. */
    struct map last_run_by_key;
    uint32_t *earlier_run; /* by program */
};

static void index_runs(struct finder *finder)
{
    const struct finding_context *context = finder->uses->context;

    finder->earlier_run = mem_alloc(context->build->programs.count, sizeof *finder->earlier_run);
    for (uint32_t i = 0; i < context->build->programs.count; i++) {
        if (context->steps->of_program[i] != NO_STEP)
            continue;

        uint64_t key = sharing_scheduler_key(&finder->uses->programs[i]);
        finder->earlier_run[i] = map_get(&finder->last_run_by_key, key);
        map_put(&finder->last_run_by_key, key, i);
    }
}

static bool is_run_for_reader(struct uses *uses, uint32_t run, const struct race *race)
{
    const struct program *last = &uses->programs[uses->context->steps->last_in_process[run]];

    return uses->programs[run].start_us <= race->own.time_us &&
           last->end_us >= race->other.time_us &&
           order_between(&uses->search, run, race->other.program).kind != ORDER_FIXED &&
           order_between(&uses->search, run, race->own.program).kind == ORDER_FIXED;
}

/* Where two recipes each run `make -C lib` or cargo, the second finds the file made. It would have
 * made the file itself, so it lacks no dependency. */
static bool reader_asked_for_it(struct finder *finder, const struct race *race)
{
    struct uses *uses = finder->uses;

    for (uint32_t i = race->other.program; i != race->order.scheduler;
         i = uses->programs[i].parent) {
        if (uses->context->steps->of_program[i] != NO_STEP)
            continue;
        if (!finder->earlier_run)
            index_runs(finder);

        uint32_t run = map_get(&finder->last_run_by_key, sharing_scheduler_key(&uses->programs[i]));
        for (int tried = 0; run != MAP_ABSENT; run = finder->earlier_run[run])
            if (++tried > MAX_OTHER_RUNS || is_run_for_reader(uses, run, race))
                return true;
    }
    return false;
}

static struct race race_of(struct uses *uses, enum race_kind kind, const struct use *read,
                           const struct use *write)
{
    return (struct race){kind, *read, *write,
                         order_between(&uses->search, read->program, write->program)};
}

static bool is_harmless(const struct uses *uses, const struct race *race)
{
    return sharing_only_looks(&uses->programs[race->own.program]) ||
           uses_may_be_private(uses, &race->other, race->own.program);
}

/* Without a declared graph, steps that overlap may have their own way to wait for each other, so
 * it takes a failure to show that they have none. */
static bool add_if_unordered(struct finder *finder, const struct use *read, const struct use *write)
{
    struct uses *uses = finder->uses;
    struct race race = race_of(uses, RACE_UNORDERED, read, write);
    const struct step *step = uses_step_of(uses, read->program);
    bool broke_build = step->ending == ENDING_EXIT && step->status != 0 && uses->context->failed;

    if (!(race.order.kind == ORDER_NONE_DECLARED || (order_is_none(&race.order) && broke_build)) ||
        is_harmless(uses, &race) || reader_asked_for_it(finder, &race))
        return false;
    *ARRAY_PUSH(&uses->races) = race;
    return true;
}

/* `first` is the place's first write after the read. */
static void add_if_stale(struct uses *uses, const struct use *read, uint32_t first)
{
    const struct place *place = &uses->places.items[read->place];
    uint32_t end = MIN_OF(place->first_write + place->write_count, first + MAX_LATER_WRITES);

    for (uint32_t i = first; i < end; i++) {
        const struct use *write = &uses->writes.items[i];
        bool is_moved = write->file == read->file && uses_is_renamed(uses, write);

        if (write->is_elsewhere || is_moved ||
            sharing_only_touches(&uses->programs[write->program]))
            continue;

        struct race race = race_of(uses, RACE_STALE, read, write);
        if (order_is_none(&race.order) && !is_harmless(uses, &race)) {
            *ARRAY_PUSH(&uses->races) = race;
            return;
        }
    }
}

/* A recipe that also writes the place updates it, or uses it for scratch. */
static bool may_race(const struct uses *uses, const struct use *read)
{
    const struct place *place = read->place == NO_PLACE ? NULL : &uses->places.items[read->place];

    return place && !place->is_exempt && !place->has_conflict &&
           !uses_recipe_wrote(uses, read->program, read->place);
}

static void examine_output_read(struct finder *finder, const struct use *read)
{
    struct uses *uses = finder->uses;
    uint32_t next = uses_write_after(uses, read->place, read->time_us), after_writer = next;
    uint32_t first = uses->places.items[read->place].first_write;

    while (after_writer > first && uses->writes.items[after_writer - 1].file != read->file)
        after_writer--;
    if (after_writer == first ||
        !add_if_unordered(finder, read, &uses->writes.items[after_writer - 1]))
        add_if_stale(uses, read, next);
}

static void examine_source_read(struct uses *uses, uint32_t program, uint32_t file, uint32_t place)
{
    struct use read = {uses->programs[program].start_us, program, file, .place = place};

    if (may_race(uses, &read) && uses->places.items[place].had_source)
        add_if_stale(uses, &read, uses_write_after(uses, place, read.time_us));
}

/* A program's own file is not among its reads. */
static void examine_source_reads(struct uses *uses, uint32_t program)
{
    const struct build *build = uses->context->build;
    const char *exe = uses->programs[program].exe;

    FOR_EACH_READ (read, build, &uses->programs[program])
        if (uses->place_of_file[read.file] != NO_PLACE && !build->files.items[read.file].is_output)
            examine_source_read(uses, program, read.file, uses->place_of_file[read.file]);
    if (exe)
        examine_source_read(uses, program, NO_FILE, uses_place_at(uses, exe));
}

void races_find_reads(struct uses *uses)
{
    const struct build *build = uses->context->build;
    struct finder finder = {.uses = uses};
    bool replaces_sources = false;

    for (size_t i = 0; i < uses->places.count; i++)
        replaces_sources |= uses->places.items[i].had_source;
    for (uint32_t i = 0; i < build->programs.count; i++) {
        if (uses->recipe_of_program[i] == NO_STEP)
            continue;
        FOR_EACH_ACCESS (access, build, &uses->programs[i]) {
            struct use read = uses_of_access(uses, i, access);

            if (access->kind == ACCESS_READ && may_race(uses, &read))
                examine_output_read(&finder, &read);
        }
        if (replaces_sources)
            examine_source_reads(uses, i);
    }
    map_free(&finder.last_run_by_key);
    free(finder.earlier_run);
}
