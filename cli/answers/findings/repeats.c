/* Work that was done more than once: the same command, or the same source. */
#include "cli/answers/findings/context.h"
#include "shared/base/hash.h"
#include "shared/base/path.h"
#include "shared/base/ranking.h"
#include "shared/model/paths.h"
#include "shared/tools/compilation.h"

#include <stdlib.h>
#include <string.h>

enum {
    MANY_RUNS = 50,
    WASTE_PERCENT = 5,
    LONGEST_COMMAND_SHOWN = 72,
};

/* Repetition is a fact rather than a matter of timing, so less of it is enough. */
#define LEAST_WASTE_US (50 * US_PER_MS)

/* Programs that did the same work. */
struct group {
    uint32_t first, second;
    uint32_t runs;
    int64_t wasted_us; /* the time of every run but the first */
    int64_t weighted_us;
};

struct groups {
    ARRAY(struct group) list;
    struct map by_key;
};

/* From the program's start until its process ended. */
static int64_t span_us(const struct finding_context *context, uint32_t program)
{
    const struct program *programs = context->build->programs.items;

    return programs[context->steps->last_in_process[program]].end_us - programs[program].start_us;
}

static void groups_free(struct groups *groups)
{
    free(groups->list.items);
    map_free(&groups->by_key);
}

static uint32_t join_group(struct groups *groups, const struct finding_context *context,
                           uint64_t key, uint32_t program)
{
    const struct step *step = &context->steps->items[context->steps->of_program[program]];
    uint32_t index = map_get(&groups->by_key, key);

    if (index >= groups->list.count) {
        index = (uint32_t)groups->list.count;
        ARRAY_PUSH(&groups->list)->first = program;
        map_put(&groups->by_key, key, index);
    }

    struct group *group = &groups->list.items[index];
    if (group->runs == 1)
        group->second = program;
    if (group->runs++ > 0) {
        group->wasted_us += span_us(context, program);
        group->weighted_us += step_weigh_us(step, span_us(context, program));
    }
    return index;
}

/* A configure script runs one command on one file name again and again, with other contents. */
static bool is_build_work(const struct finding_context *context, uint32_t program)
{
    uint32_t step = context->steps->of_program[program];

    return step != NO_STEP && !context->steps->items[step].wraps_scheduler &&
           context->configurer[program] == NO_PROGRAM &&
           !context->build->programs.items[program].forked;
}

static double percent_of_work(const struct finding_context *context, int64_t us)
{
    return 100 * (double)us / (double)MAX_OF(context->work_us, 1);
}

static bool is_wasteful(const struct finding_context *context, int64_t us)
{
    return us >= LEAST_WASTE_US && percent_of_work(context, us) >= WASTE_PERCENT;
}

static uint64_t command_key(const struct build *build, const struct program *program,
                            const struct tool_call *call)
{
    uint64_t key = hash_bytes(program->argv, program_argv_size(program));

    if (!tool_answers_same_anywhere(call))
        key = hash_mix(key, (uintptr_t)program->cwd);
    FOR_EACH_ACCESS (access, build, program) {
        const char *path = access_path(build, access, access->kind);

        if (path)
            key = hash_mix(key, hash_text(path));
    }
    return key;
}

static const char *show_command(struct pool *pool, const struct program *program)
{
    struct words words = {program->argv, program->argc};
    const char *first = words_take(&words);
    struct buffer text = {0};

    buffer_add(&text, first ? path_base(first) : program->name);
    for (const char *word; (word = words_take(&words));) {
        if (text.size + strlen(word) > LONGEST_COMMAND_SHOWN) {
            buffer_add(&text, " ...");
            break;
        }
        buffer_printf(&text, " %s", word);
    }

    const char *shown = pool_copy(pool, buffer_text(&text), text.size);
    buffer_free(&text);
    return shown;
}

static void add_repeated_command(struct finding_context *context, const struct group *group)
{
    const struct program *program = &context->build->programs.items[group->first];
    uint32_t step = context->steps->of_program[group->first];
    uint32_t scheduler = context->steps->items[step].scheduler;
    const struct program *scheduler_program =
        scheduler == NO_PROGRAM ? NULL : &context->build->programs.items[scheduler];

    context_add(context, "repeated_command", step, group->weighted_us,
                "%s ran %s times; the repeats took %s, %.0f%% of step time.",
                show_command(&context->findings->pool, program), units_count(group->runs).text,
                units_duration(group->wasted_us).text, percent_of_work(context, group->wasted_us))
        ->advice =
        advice_for(context->build, scheduler_program, ADVICE_RUN_ONCE, &context->findings->pool);
}

/* By program; MAP_ABSENT for one that is in no group. */
static uint32_t *group_commands(const struct finding_context *context, struct groups *groups)
{
    const struct build *build = context->build;
    uint32_t *group_of = mem_alloc(build->programs.count, sizeof *group_of);

    for (uint32_t i = 0; i < build->programs.count; i++) {
        const struct program *program = &build->programs.items[i];

        group_of[i] = MAP_ABSENT;
        /* A pause in a step that makes something has no result to keep. */
        if (!is_build_work(context, i) || program->argc == 0 ||
            (program_only_sleeps(program) &&
             context->steps->items[context->steps->of_program[i]].writes))
            continue;

        struct tool_call call = tool_of_program(program);
        if (!tool_may_read_pipe(&call))
            group_of[i] = join_group(groups, context, command_key(build, program, &call), i);
    }
    return group_of;
}

void find_repeated_commands(struct finding_context *context)
{
    const struct build *build = context->build;

    if (build->programs.count < MANY_RUNS)
        return;

    struct groups groups = {0};
    uint32_t *group_of = group_commands(context, &groups);
    bool *repeats = mem_alloc(build->programs.count, sizeof *repeats); /* or its ancestor does */
    struct ranking found = {.limit = MOST_OF_A_KIND};

    for (uint32_t i = 0; i < build->programs.count; i++) {
        uint32_t parent = build->programs.items[i].parent;

        repeats[i] = parent < i && repeats[parent];
        if (repeats[i] || group_of[i] >= groups.list.count)
            continue;

        const struct group *group = &groups.list.items[group_of[i]];
        repeats[i] = group->runs >= MANY_RUNS && is_wasteful(context, group->wasted_us);
        if (repeats[i] && group->first == i)
            ranking_offer(&found, group_of[i], group->wasted_us);
        if (repeats[i] &&
            span_us(context, i) >
                step_wall_us(&context->steps->items[context->steps->of_program[i]]) / 2)
            context->explained[context->steps->of_program[i]] = true;
    }
    ranking_finish(&found);
    for (size_t i = 0; i < found.top.count; i++)
        add_repeated_command(context, &groups.list.items[found.top.items[i].index]);
    context->repeats_commands = found.top.count > 0;
    ranking_free(&found);
    free(repeats);
    free(group_of);
    groups_free(&groups);
}

/* Adds the time of each compilation but a source's first to its step's `saved_us`. */
static void group_sources(const struct finding_context *context,
                          const struct compilations *compilations, struct groups *groups,
                          int64_t *saved_us)
{
    for (size_t i = 0; i < compilations->count; i++) {
        uint32_t driver = compilations->items[i].driver;
        uint32_t step = context->steps->of_program[driver];

        if (!is_build_work(context, driver) ||
            (context->repeats_commands && context->explained[step]))
            continue;

        uint32_t group = join_group(groups, context, compilations->items[i].source_key, driver);
        if (groups->list.items[group].runs > 1)
            saved_us[step] += span_us(context, driver);
    }
}

static const char *source_of(const struct compilations *compilations, uint32_t driver)
{
    const struct compilation *found = compilations->items;

    while (found->driver != driver)
        found++;
    return found->source;
}

void find_sources_compiled_twice(struct finding_context *context)
{
    struct groups groups = {0};
    int64_t *saved_us = mem_alloc(context->steps->count, sizeof *saved_us);
    struct compilations compilations = {0};
    const struct group *worst = NULL;
    int64_t sources = 0, wasted_us = 0;

    compilations_find(context->build, &compilations);
    group_sources(context, &compilations, &groups, saved_us);
    for (size_t i = 0; i < groups.list.count; i++) {
        const struct group *group = &groups.list.items[i];

        sources += group->runs > 1;
        wasted_us += group->wasted_us;
        if (!worst || group->wasted_us > worst->wasted_us)
            worst = group;
    }
    if (worst && is_wasteful(context, wasted_us)) {
        const struct program *program = &context->build->programs.items[worst->first];
        struct replay_options options = context_as_recorded(context);
        const char *others =
            sources > 1
                ? pool_printf(&context->findings->pool, ", and %s other source%s more than once",
                              units_count(sources - 1).text, sources == 2 ? "" : "s")
                : "";

        options.saved_us = saved_us;

        struct finding *finding =
            context_add(context, "compiled_twice", context->steps->of_program[worst->first],
                        context_gain_us(context, replay_run(context->replay, &options)),
                        "%s was compiled %u times%s; the repeats took %s, %.0f%% of step time.",
                        path_base(source_of(&compilations, worst->first)), worst->runs, others,
                        units_duration(wasted_us).text, percent_of_work(context, wasted_us));
        finding->is_unsure = context_doubts(context, &options);
        finding->advice = advice_for_second_compile(context->build, program,
                                                    &context->build->programs.items[worst->second],
                                                    &context->findings->pool);
    }
    free(saved_us);
    free(compilations.items);
    groups_free(&groups);
}
