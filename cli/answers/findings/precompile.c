/* Stable headers that many compiles with the same flags each parse again. */
#include "cli/answers/findings/context.h"
#include "shared/base/numbering.h"
#include "shared/base/ranking.h"
#include "shared/tools/compile_phases.h"
#include "shared/tools/headers.h"

#include <stdlib.h>

/* Shares of the time that it takes to parse the headers once. */
#define MAKING_COST 2.0
#define LOADING_COST 0.15

enum {
    LEAST_COMPILES = 4,
    LEAST_PERCENT = 10,           /* of the build's CPU time */
    LEAST_ESTIMATED_PERCENT = 15, /* the same, where only the sizes of files are known */
    MOST_NAMED = 20,
    NAMED_IN_MESSAGE = 3,
};

struct header {
    const char *path;
    uint32_t readers;
    int64_t cost_us;
    bool is_stable;
    bool is_entry;   /* the project includes it by name */
    bool is_covered; /* it would be in the precompiled header */
};

/* A header in one compile. With a time trace its cost includes those of the headers under it. */
struct use {
    uint32_t compile, header, includer; /* the last is MAP_ABSENT for none, or if it is unknown */
    int64_t cost_us;
};

/* The compiles with one set of flags. */
struct group {
    ARRAY(uint32_t) programs;
    bool is_timed;
    ARRAY(struct header) headers;
    ARRAY(struct use) uses;
    struct map header_by_path;
};

static uint32_t header_at(const struct build *build, struct group *group, const char *path)
{
    uint32_t index = numbering_of(&group->header_by_path, (uintptr_t)path);

    if (index == group->headers.count)
        *ARRAY_PUSH(&group->headers) = (struct header){
            path, .is_stable = header_is_stable(build, group->programs.items[0], path)};
    return index;
}

static void add_use(struct group *group, struct use use, bool is_entry)
{
    struct header *header = &group->headers.items[use.header];

    header->readers++;
    header->cost_us += use.cost_us;
    header->is_entry |= is_entry;
    *ARRAY_PUSH(&group->uses) = use;
}

static void add_timed_uses(const struct build *build, struct group *group, uint32_t compile)
{
    const struct program *program = &build->programs.items[group->programs.items[compile]];

    FOR_EACH_TIMING (timing, program) {
        if (timing->kind != TIMING_HEADER)
            continue;

        struct use use = {compile, header_at(build, group, timing->name), MAP_ABSENT,
                          timing_cpu_us(program, timing)};
        if (timing->includer)
            use.includer = header_at(build, group, timing->includer);
        add_use(group, use, !timing->includer || !group->headers.items[use.includer].is_stable);
    }
}

/* Reads do not show who included a header. But only the project can have included one that comes
 * straight after a file of its own. */
static void add_read_uses(const struct build *build, struct group *group, uint32_t compile)
{
    const struct program *program = &build->programs.items[group->programs.items[compile]];
    double us_per_byte = headers_parse_us_per_byte(build, program);
    bool follows_own = true;

    FOR_EACH_READ (read, build, program) {
        const struct file *file = &build->files.items[read.file];

        if (!header_is_named_like_one(file->path))
            continue;

        struct use use = {compile, header_at(build, group, file->path), MAP_ABSENT,
                          (int64_t)(us_per_byte * (double)MAX_OF(file->size, 0))};
        bool is_stable = group->headers.items[use.header].is_stable && !file->is_output;
        group->headers.items[use.header].is_stable = is_stable;
        add_use(group, use, follows_own || header_is_standard(file->path));
        follows_own = !is_stable || (follows_own && header_is_implicit(file->path));
    }
}

static bool is_shared(const struct group *group, const struct header *header)
{
    return header->is_stable && 2 * (size_t)header->readers >= group->programs.count;
}

static struct ranking choose_entries(const struct build *build, const struct group *group)
{
    const struct program *first = &build->programs.items[group->programs.items[0]];
    struct ranking entries = {.limit = MOST_NAMED};

    for (size_t i = 0; i < group->headers.count; i++) {
        const struct header *header = &group->headers.items[i];

        if (header->is_entry && is_shared(group, header) && header_spelling(first, header->path))
            ranking_offer(&entries, i, header->cost_us);
    }
    ranking_finish(&entries);
    return entries;
}

static void cover(struct group *group, const struct ranking *entries)
{
    struct header *headers = group->headers.items;

    for (size_t i = 0; i < group->headers.count; i++)
        headers[i].is_covered =
            group->is_timed ? ranking_has(entries, i) : is_shared(group, &headers[i]);
    for (bool has_grown = group->is_timed; has_grown;) {
        has_grown = false;
        for (const struct use *use = group->uses.items; use < group->uses.items + group->uses.count;
             use++) {
            if (use->includer == MAP_ABSENT || !headers[use->includer].is_covered)
                continue;
            has_grown |= !headers[use->header].is_covered;
            headers[use->header].is_covered = true;
        }
    }
}

struct gain {
    int64_t cpu_us;
    size_t compile_count;
};

static struct gain find_gain(const struct group *group)
{
    const struct header *headers = group->headers.items;
    int64_t *spared_us = mem_alloc(group->programs.count, sizeof *spared_us);
    int64_t all_us = 0, most_us = 0;
    struct gain gain = {0};

    for (const struct use *use = group->uses.items; use < group->uses.items + group->uses.count;
         use++)
        if (headers[use->header].is_covered &&
            (use->includer == MAP_ABSENT || !headers[use->includer].is_covered))
            spared_us[use->compile] += use->cost_us;
    for (size_t i = 0; i < group->programs.count; i++) {
        all_us += spared_us[i];
        most_us = MAX_OF(most_us, spared_us[i]);
        gain.compile_count += spared_us[i] > 0;
    }
    free(spared_us);
    gain.cpu_us = all_us - (int64_t)((double)most_us *
                                     (MAKING_COST + LOADING_COST * (double)group->programs.count));
    return gain;
}

static void add_finding(struct finding_context *context, const struct group *group,
                        const struct ranking *entries, struct gain gain)
{
    const struct build *build = context->build;
    const struct program *first = &build->programs.items[group->programs.items[0]];
    struct buffer all = {0}, few = {0};
    double busy_cores = MAX_OF((double)context->cpu_us / (double)MAX_OF(build->end_us, 1), 1);

    for (size_t i = 0; i < entries->top.count; i++) {
        const char *name =
            header_spelling(first, group->headers.items[entries->top.items[i].index].path);

        buffer_printf(&all, "%s<%s>", i > 0 ? " " : "", name);
        if (i < NAMED_IN_MESSAGE)
            buffer_printf(&few, "%s<%s>", i > 0 ? ", " : "", name);
    }
    if (entries->top.count > NAMED_IN_MESSAGE)
        buffer_printf(&few, " and %zu more", entries->top.count - NAMED_IN_MESSAGE);
    if (group->is_timed)
        buffer_printf(&few,
                      ". Parsing them once would save about %s of the build's %s of CPU time.",
                      units_duration(gain.cpu_us).text, units_duration(context->cpu_us).text);
    else
        buffer_add(&few, ". By an estimate from their size, that is a large part of the build.");
    context_add(context, "precompile_headers", NO_STEP,
                group->is_timed ? (int64_t)((double)gain.cpu_us / busy_cores) : UNMEASURED,
                "%zu compiles with the same flags, such as %s, each parse the stable headers %s",
                gain.compile_count, context_name(context, group->programs.items[0]), few.data)
        ->advice = headers_advise_precompiling(build, group->programs.items, group->programs.count,
                                               buffer_text(&all), &context->findings->pool);
    buffer_free(&all);
    buffer_free(&few);
}

static void examine_group(struct finding_context *context, struct group *group)
{
    for (uint32_t i = 0; i < group->programs.count; i++)
        (group->is_timed ? add_timed_uses : add_read_uses)(context->build, group, i);

    struct ranking entries = choose_entries(context->build, group);
    cover(group, &entries);

    struct gain gain = find_gain(group);
    int percent = group->is_timed ? LEAST_PERCENT : LEAST_ESTIMATED_PERCENT;
    if (entries.top.count > 0 && gain.cpu_us >= NOTICEABLE_US &&
        gain.cpu_us >= context->cpu_us / 100 * percent)
        add_finding(context, group, &entries, gain);
    ranking_free(&entries);
    free(group->headers.items);
    free(group->uses.items);
    map_free(&group->header_by_path);
}

void find_headers_to_precompile(struct finding_context *context)
{
    const struct build *build = context->build;
    ARRAY(struct group) groups = {0};
    struct map group_by_flags = {0};

    for (uint32_t i = 0; i < build->programs.count; i++) {
        const struct program *program = &build->programs.items[i];

        if (context->configurer[i] != NO_PROGRAM || !headers_are_parsed_by(build, program) ||
            headers_are_precompiled(build, program))
            continue;

        uint32_t index = numbering_of(&group_by_flags, headers_flags_key(build, program));
        if (index >= groups.count)
            ARRAY_PUSH(&groups)->is_timed = true;
        groups.items[index].is_timed &= program->timings != NULL;
        *ARRAY_PUSH(&groups.items[index].programs) = i;
    }
    for (struct group *group = groups.items; group && group < groups.items + groups.count;
         group++) {
        int64_t cpu_us = 0;

        for (size_t i = 0; i < group->programs.count; i++)
            cpu_us += program_cpu_us(&build->programs.items[group->programs.items[i]]);
        if (group->programs.count >= LEAST_COMPILES &&
            cpu_us >= context->cpu_us / 100 * LEAST_PERCENT)
            examine_group(context, group);
        free(group->programs.items);
    }
    free(groups.items);
    map_free(&group_by_flags);
}
