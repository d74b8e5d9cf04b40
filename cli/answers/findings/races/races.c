/* The findings about races. All the races that one edit would cure make one finding. */
#include "cli/answers/findings/races/uses.h"
#include "shared/base/hash.h"
#include "shared/base/path.h"
#include "shared/graph/schedulers.h"
#include "shared/tools/naming.h"
#include "shared/tools/prerequisite.h"
#include "shared/tools/project_files.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_RACES_OF_A_KIND = 10,
    MOST_TARGETS_NAMED = 12,
};

struct group {
    const struct race *race; /* the first, which the message tells */
    uint32_t step_count;     /* that are on the side of its `own` */
    uint32_t place_count;
    uint32_t target_count; /* of those steps */
    const char *targets[MOST_TARGETS_NAMED];
};

struct teller {
    struct finding_context *context;
    const struct uses *uses;
    ARRAY(struct group) groups;
    struct map group_by_key;
    struct map counted;
    struct buffer text;
};

static const char *kind_of(const struct race *race)
{
    return race->kind == RACE_STALE      ? "stale_read"
           : race->kind >= RACE_CONFLICT ? "write_conflict"
                                         : "missing_dependency";
}

static uint64_t mix_text(uint64_t hash, const char *text)
{
    return hash_mix(hash, hash_text(text));
}

/* The target on one side of the race, as the scheduler above both names it; or NULL. */
static const char *target_of(const struct teller *teller, const struct race *race, size_t side)
{
    return scheduler_target_name(teller->context->graph, race->order.branches[side]);
}

static uint64_t branch_key(const struct teller *teller, const struct race *race, size_t side)
{
    const char *target = target_of(teller, race, side);

    return target ? mix_text(race->order.scheduler, target)
                  : hash_mix(0, race->order.branches[side]);
}

static bool is_new(struct teller *teller, uint32_t group, const char *what, uint64_t value)
{
    uint64_t key = hash_mix(mix_text(group, what), value);
    bool is_absent = map_get(&teller->counted, key) == MAP_ABSENT;

    map_put(&teller->counted, key, 0);
    return is_absent;
}

static void add_to_group(struct teller *teller, const struct race *race)
{
    uint64_t both = race->kind >= RACE_CONFLICT ? branch_key(teller, race, 0) : 0;
    uint64_t key = mix_text(branch_key(teller, race, 1) + both, kind_of(race));
    uint32_t index = map_get(&teller->group_by_key, key);

    if (index >= teller->groups.count) {
        index = (uint32_t)teller->groups.count;
        map_put(&teller->group_by_key, key, index);
        ARRAY_PUSH(&teller->groups)->race = race;
    }

    struct group *group = &teller->groups.items[index];
    const char *target = target_of(teller, race, 0);
    group->step_count +=
        is_new(teller, index, "step", teller->uses->step_of_program[race->own.program]);
    group->place_count += is_new(teller, index, "place", race->own.place);
    if (target && is_new(teller, index, "target", mix_text(0, target)) &&
        group->target_count++ < MOST_TARGETS_NAMED)
        group->targets[group->target_count - 1] = target;
}

/* A step is named for what took longest, which may be neither its rule nor what used the file. */
static const char *name_of(struct teller *teller, uint32_t index)
{
    const struct program *program = &teller->uses->programs[index];
    const struct step *step = uses_step_of(teller->uses, index);
    const char *target = scheduler_target_name(teller->context->graph, step->first);
    struct pool *pool = &teller->context->findings->pool;

    if (!target)
        return step->name;
    if (naming_is_shell(program) || program_only_sleeps(program))
        return pool_printf(pool, "the command for %s", target);

    const char *subject = strrchr(program->name, ' ');
    return subject && strcmp(subject + 1, target) == 0
               ? program->name
               : pool_printf(pool, "%s (for %s)", program->name, target);
}

static void add_message(struct teller *teller, const struct group *group)
{
    const struct race *race = group->race;
    const struct step *step = uses_step_of(teller->uses, race->own.program);
    const char *own = name_of(teller, race->own.program),
               *other = name_of(teller, race->other.program);
    const char *path = project_file_shown(teller->context->build,
                                          teller->uses->places.items[race->own.place].path);
    struct amount own_at = units_duration(race->own.time_us);
    struct amount other_at = units_duration(race->other.time_us);
    struct buffer *text = &teller->text;

    switch (race->kind) {
    case RACE_MISSED:
        buffer_printf(text, "%s looked for %s and failed at %s, and %s wrote it at %s.", own, path,
                      own_at.text, other, other_at.text);
        break;
    case RACE_NAMED:
        buffer_printf(text, "%s failed at %s. Its command names %s, which %s wrote only at %s.",
                      own, own_at.text, path, other, other_at.text);
        break;
    case RACE_UNORDERED:
        buffer_printf(text, "%s read %s at %s, which %s %s at %s.", own, path, own_at.text, other,
                      uses_step_of(teller->uses, race->other.program)->end_us > race->own.time_us
                          ? "had only begun to write"
                          : "wrote",
                      other_at.text);
        if (step->ending == ENDING_EXIT && step->status == 0)
            buffer_add(text, " That worked by luck.");
        break;
    case RACE_STALE:
        buffer_printf(text, "%s read %s before %s rewrote it at %s, so its result may be stale.",
                      own, path, other, other_at.text);
        break;
    case RACE_CONFLICT:
    case RACE_CLOBBERED:
        buffer_printf(text, "%s and %s wrote %s at once, at %s and %s%s.", own, other, path,
                      own_at.text, other_at.text,
                      race->kind == RACE_CLOBBERED ? ", and the first then read it back" : "");
        break;
    }
    if (group->step_count > 1 && race->kind < RACE_CONFLICT)
        buffer_printf(text, " %u steps do not wait for that writer.", group->step_count);
    if (group->place_count > 1)
        buffer_printf(text, " The race is over %u files.", group->place_count);
}

/* The folder that the scheduler's names for its targets start from. */
static const char *folder_of(const struct teller *teller, const struct race *race)
{
    const char *folder = teller->uses->programs[race->order.branches[1]].cwd;

    return folder ? folder : "";
}

/* The place that a target's name stands for; NO_PLACE for a phony one. */
static uint32_t place_of_target(const struct teller *teller, const struct race *race,
                                const char *target)
{
    struct buffer path = {0};

    path_resolve(&path, folder_of(teller, race), target);

    uint32_t place = uses_place_at(teller->uses, buffer_text(&path));
    buffer_free(&path);
    return place;
}

static void add_read_advice(struct teller *teller, const struct group *group)
{
    const struct race *race = group->race;
    const char *needed = target_of(teller, race, 1), *folder = folder_of(teller, race);
    const char *root = teller->uses->programs[0].cwd;
    struct buffer *text = &teller->text;

    if (!needed || group->target_count == 0) {
        buffer_add(text, race->order.kind == ORDER_UNKNOWN ? "" : "Nothing orders them. ");
        buffer_printf(text, "Make %s wait for %s.", name_of(teller, race->own.program),
                      name_of(teller, race->other.program));
        return;
    }
    buffer_add(text,
               race->order.kind == ORDER_UNKNOWN ? "To order them, " : "Nothing orders them: ");
    prerequisite_add_advice(
        text, &(struct prerequisite){&teller->uses->programs[race->order.scheduler], group->targets,
                                     MIN_OF(group->target_count, MOST_TARGETS_NAMED), needed,
                                     place_of_target(teller, race, needed) == NO_PLACE});
    buffer_add(text, ".");
    if (root && strcmp(folder, root) != 0)
        buffer_printf(text, " Those names are relative to %s.",
                      project_file_shown(teller->context->build, folder));
    if (group->target_count > MOST_TARGETS_NAMED)
        buffer_printf(text, " %u targets in all need it.", group->target_count);
}

static bool have_one_command(const struct program *a, const struct program *b)
{
    size_t size = program_argv_size(a);

    return a->cwd == b->cwd && size == program_argv_size(b) && memcmp(a->argv, b->argv, size) == 0;
}

static void add_conflict_advice(struct teller *teller, const struct race *race)
{
    const struct program *programs = teller->uses->programs;
    const struct step *own = uses_step_of(teller->uses, race->own.program);
    const struct step *other = uses_step_of(teller->uses, race->other.program);
    const char *first = target_of(teller, race, 0), *second = target_of(teller, race, 1);
    struct buffer *text = &teller->text;

    if (!first || !second || !have_one_command(&programs[own->first], &programs[other->first])) {
        buffer_add(text, "Give each a file of its own, or make one wait for the other.");
    } else if (own->scheduler != other->scheduler) {
        buffer_printf(
            text,
            "Both %s and %s started a build of it. Build it in a target of its own that both need.",
            first, second);
    } else {
        buffer_printf(text, "One command ran for both %s and %s. ", first, second);
        prerequisite_add_grouping(text, &programs[own->scheduler], first, second);
    }
}

/* The race is the cause of that failure, so it comes first. */
static void explain_failed_step(struct findings *findings)
{
    struct finding *items = findings->list.items, race = items[findings->list.count - 1];

    for (size_t i = 0; i + 1 < findings->list.count; i++) {
        if (items[i].step != race.step || strcmp(items[i].kind, "failed_step") != 0)
            continue;
        items[i].advice = "Cure the race above first: the command may well work alone.";
        memmove(&items[i + 1], &items[i], (findings->list.count - 1 - i) * sizeof *items);
        items[i] = race;
        return;
    }
}

static void add_finding(struct teller *teller, const struct group *group, size_t left_out)
{
    struct finding_context *context = teller->context;
    const struct race *race = group->race;
    uint32_t step = teller->uses->step_of_program[race->own.program];
    bool was_explained = context->explained[step];

    buffer_truncate(&teller->text, 0);
    add_message(teller, group);
    if (left_out > 0)
        buffer_printf(&teller->text, " Races of this kind that are not shown: %zu.", left_out);

    struct finding *finding =
        context_add(context, kind_of(race), step, UNMEASURED, "%s", buffer_text(&teller->text));
    finding->other_step = teller->uses->step_of_program[race->other.program];
    context->explained[step] = was_explained; /* a race says nothing of why it is slow */
    buffer_truncate(&teller->text, 0);
    if (race->kind >= RACE_CONFLICT)
        add_conflict_advice(teller, race);
    else
        add_read_advice(teller, group);
    finding->advice = pool_intern(&context->findings->pool, buffer_text(&teller->text));
    explain_failed_step(context->findings);
}

static void add_findings_of_kind(struct teller *teller, const char *kind)
{
    size_t count = 0, shown = 0;

    for (size_t i = 0; i < teller->groups.count; i++)
        count += strcmp(kind_of(teller->groups.items[i].race), kind) == 0;
    for (size_t i = 0; i < teller->groups.count && shown < MOST_RACES_OF_A_KIND; i++)
        if (strcmp(kind_of(teller->groups.items[i].race), kind) == 0)
            add_finding(teller, &teller->groups.items[i],
                        ++shown == MOST_RACES_OF_A_KIND ? count - MOST_RACES_OF_A_KIND : 0);
}

void find_races(struct finding_context *context)
{
    struct uses uses;
    struct teller teller = {context, .uses = &uses};

    /* An older trace does not tell a log from an output. */
    if (!context->build->has_reads)
        return;
    uses_open(&uses, context);
    races_find_conflicts(&uses);
    races_find_failures(&uses);
    races_find_reads(&uses);
    for (size_t i = 0; i < uses.races.count; i++)
        add_to_group(&teller, &uses.races.items[i]);
    add_findings_of_kind(&teller, "missing_dependency");
    add_findings_of_kind(&teller, "stale_read");
    add_findings_of_kind(&teller, "write_conflict");
    free(teller.groups.items);
    map_free(&teller.group_by_key);
    map_free(&teller.counted);
    buffer_free(&teller.text);
    uses_close(&uses);
}
