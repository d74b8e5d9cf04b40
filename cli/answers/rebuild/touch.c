#include "cli/answers/rebuild/touch.h"

#include "cli/answers/rebuild/cause_words.h"
#include "cli/answers/replay/replay.h"
#include "shared/tools/project_files.h"

#include <stdlib.h>

enum {
    MOST_CAVEATS = 6,
    LONGEST_SHOWN = 10,
};

enum certainty {
    STAYS,
    MAY_RUN, /* it reads what changes, but the tool may not know */
    RUNS,
};

struct touch {
    const struct recipes *recipes;
    enum certainty *certainties; /* by recipe */
    size_t *steps;               /* that would run, in order of start */
    size_t step_count, direct_count, unsure_count;
    int64_t cpu_us, wall_us;
    struct replay_options recorded;
    bool misses;    /* the replay is far from the recorded time */
    bool in_script; /* some of the steps are a script's commands */
};

static enum certainty certainty_of(const struct recipe *recipe, bool is_listed)
{
    return is_listed || !recipe->has_rule || recipe->writes_dependencies ? RUNS : MAY_RUN;
}

static enum certainty use_of(const struct recipes *recipes, const struct recipe *recipe,
                             const bool *touched)
{
    const struct build *build = recipes->graph->build;

    FOR_EACH_RULE_INPUT (input, build, recipe_first_program(recipes, recipe))
        if (touched[input.file] && (recipe->unmade == NO_FILE || recipe_has_effect(recipe)))
            return RUNS;
    FOR_EACH_RECIPE_PROGRAM (program, recipes, recipe)
        FOR_EACH_READ (read, build, &build->programs.items[program])
            if (touched[read.file] && recipe_has_effect(recipe) &&
                recipes->maker[read.file] != recipes->of_step[recipe->first_step])
                return certainty_of(recipe, false);
    return STAYS;
}

static void spread(struct touch *touch, const bool *touched)
{
    const struct recipes *recipes = touch->recipes;
    ARRAY(uint32_t) stack = {0};

    for (uint32_t i = 0; i < recipes->list.count; i++) {
        touch->certainties[i] = use_of(recipes, &recipes->list.items[i], touched);
        if (touch->certainties[i] == STAYS)
            continue;
        touch->direct_count += recipes->list.items[i].step_count;
        *ARRAY_PUSH(&stack) = i;
    }
    while (stack.count > 0) {
        uint32_t from = stack.items[--stack.count];

        for (uint32_t at = recipes->list.items[from].last_feed; at != NO_FEED;
             at = recipes->feeds.items[at].earlier) {
            const struct feed *feed = &recipes->feeds.items[at];
            enum certainty certainty =
                MIN_OF(touch->certainties[from],
                       certainty_of(&recipes->list.items[feed->to], feed->is_listed));

            if (certainty > touch->certainties[feed->to]) {
                touch->certainties[feed->to] = certainty;
                *ARRAY_PUSH(&stack) = feed->to;
            }
        }
    }
    free(stack.items);
}

/* It is a replay in which the other steps take no time. A merged build cannot be replayed so. */
static void add_up(struct touch *touch)
{
    const struct graph *graph = touch->recipes->graph;
    int64_t *saved_us = mem_alloc(graph->steps.count, sizeof *saved_us);

    for (size_t i = 0; i < graph->steps.count; i++) {
        enum certainty certainty = touch->certainties[touch->recipes->of_step[i]];

        saved_us[i] = certainty == STAYS ? INT64_MAX : 0;
        if (certainty == STAYS)
            continue;
        touch->steps[touch->step_count++] = i;
        touch->unsure_count += certainty == MAY_RUN;
        touch->in_script |=
            touch->recipes->list.items[touch->recipes->of_step[i]].scheduler == NO_PROGRAM;
        touch->cpu_us += graph->steps.items[i].cpu_us;
    }
    touch->wall_us = touch->step_count > 0 ? UNMEASURED : 0;
    if (touch->step_count > 0 && graph->build->invocations.count == 0) {
        struct replay *replay = replay_prepare(graph);
        struct replay_options options = touch->recorded = replay_as_recorded(replay);

        touch->misses = replay_doubts(replay, &options).misses;
        options.saved_us = saved_us;
        touch->wall_us = replay_run(replay, &options).wall_us;
        replay_free(replay);
    }
    free(saved_us);
}

static void fill_facts(struct row *row, void *context)
{
    const struct touch *touch = context;

    row_begin_object(row, "touch");
    row_begin_list(row, "steps");
    for (size_t i = 0; i < touch->step_count; i++)
        row_add_item(
            row, value_count(
                     (int64_t)recipe_step(touch->recipes, (uint32_t)touch->steps[i])->first + 1));
    row_end(row);
    row_add(row, "step_count", NULL, value_count((int64_t)touch->step_count));
    row_add(row, "cpu_s", NULL, value_duration(touch->cpu_us));
    row_add(row, "wall_s", NULL, value_duration(touch->wall_us));
    row_end(row);
}

static void fill_step(struct row *row, void *context, size_t index)
{
    const struct touch *touch = context;
    const struct step *step = recipe_step(touch->recipes, (uint32_t)index);

    row_add(row, "id", NULL, value_count((int64_t)step->first + 1));
    row_add(row, "cpu_s", "CPU", value_duration(step->cpu_us));
    row_add(row, "name", "step", value_text(step->name));
    row_add(row, "certain", NULL,
            value_flag(touch->certainties[touch->recipes->of_step[index]] == RUNS));
}

static void add_steps(struct answer *answer, struct touch *touch)
{
    struct table table = {"touched_steps",   "Costliest steps", .count = touch->step_count,
                          .fill = fill_step, .context = touch,  .picked = touch->steps};
    struct ranking costliest = {.limit = LONGEST_SHOWN};
    size_t *picked = pool_alloc(&answer->pool, LONGEST_SHOWN, sizeof *picked);

    answer_add_table_for(answer, FOR_SCRIPTS, table);
    for (size_t i = 0; i < touch->step_count; i++)
        ranking_offer(&costliest, touch->steps[i],
                      1 + recipe_step(touch->recipes, (uint32_t)touch->steps[i])->cpu_us);
    ranking_finish(&costliest);
    for (size_t i = 0; i < costliest.top.count; i++)
        picked[i] = costliest.top.items[i].index;
    table.picked = picked;
    table.count = costliest.top.count;
    table.left_out = touch->step_count - table.count;
    answer_add_table_for(answer, FOR_PRINT, table);
    ranking_free(&costliest);
}

static const char *scheduler_that_read(const struct graph *graph, const bool *touched)
{
    for (uint32_t i = 0; i < graph->build->programs.count; i++)
        for (struct file_cursor read =
                 read_set_reads(program_reads(graph->build, &graph->build->programs.items[i]));
             graph->steps.of_program[i] == NO_STEP && file_cursor_next(&read);)
            if (touched[read.file])
                return graph->build->programs.items[i].name;
    return NULL;
}

static void add_caveats(struct answer *answer, const struct touch *touch, const bool *touched)
{
    const char **texts = pool_alloc(&answer->pool, MOST_CAVEATS, sizeof *texts);
    const char *scheduler = scheduler_that_read(touch->recipes->graph, touched);
    size_t count = 0;

    if (touch->unsure_count > 0)
        texts[count++] =
            pool_printf(&answer->pool,
                        "It may be %s fewer. They read what changes, but no rule lists it and they "
                        "wrote no dependency file, so the tool may leave them stale.",
                        steps_counted(touch->unsure_count).text);
    if (touch->step_count > touch->direct_count)
        texts[count++] = pool_printf(&answer->pool,
                                     "It may be up to %s fewer, if a step leaves its output as it "
                                     "was and the tool stops there.",
                                     steps_counted(touch->step_count - touch->direct_count).text);
    if (touch->in_script)
        texts[count++] = "A script runs all its commands each time. Only those that the change "
                         "reaches are counted.";
    if (touch->misses)
        texts[count++] = "The wall time is unreliable, as a replay of the whole build is far from "
                         "its recorded time. `proctrace whatif` says why.";
    if (scheduler)
        texts[count++] = pool_printf(
            &answer->pool,
            "%s reads that file itself, so an edit that changes commands or rules may run more.",
            scheduler);
    texts[count++] = "Only the steps in this trace count. A rule that was up to date when it was "
                     "recorded, as for a file that comes ready-made, may run too.";
    answer_add_caveats(answer, (struct caveats){"caveats", texts, .count = count});
}

static void add_warnings(struct answer *answer, const struct recipes *recipes,
                         const char *const *unused, size_t unused_count)
{
    const struct build *build = recipes->graph->build;
    const char **texts = pool_alloc(
        &answer->pool, MOST_CAVEATS + unused_count + build->warnings.count, sizeof *texts);
    size_t count = 0;

    for (size_t i = 0; i < unused_count; i++)
        texts[count++] = pool_printf(
            &answer->pool, "No program in this trace read %s, and no rule lists it.", unused[i]);
    if (recipes_are_incremental(recipes))
        texts[count++] = "This build was incremental, so the steps that it skipped are not "
                         "counted. Record a full build.";
    if (!build->complete || build_failed(build))
        texts[count++] = "The build failed or was cut short, so only the part that ran is counted.";
    for (size_t i = 0; i < build->warnings.count; i++)
        texts[count++] = build->warnings.items[i];
    answer_add_caveats(answer, (struct caveats){"warnings", texts, count, .before = "Warning: "});
}

void touch_answer(struct answer *answer, const struct recipes *recipes, const bool *touched,
                  const char *const *unused, size_t unused_count)
{
    size_t step_count = recipes->graph->steps.count;
    struct touch *touch = pool_alloc(&answer->pool, 1, sizeof *touch);

    *touch = (struct touch){recipes,
                            pool_alloc(&answer->pool, recipes->list.count, sizeof(enum certainty)),
                            .steps = pool_alloc(&answer->pool, step_count, sizeof(size_t))};
    spread(touch, touched);
    add_up(touch);
    answer_add_facts(answer, fill_facts, touch);
    if (touch->step_count == 0)
        answer_add_words(answer, BLOCK_PARAGRAPH, "No step would run again.");
    else
        answer_add_words(answer, BLOCK_PARAGRAPH, "%s of %s would run again: %s CPU%s.",
                         units_count((int64_t)touch->step_count).text,
                         steps_counted(step_count).text, units_duration(touch->cpu_us).text,
                         touch->wall_us < 0 ? ""
                                            : pool_printf(&answer->pool, ", and about %s at -j%u",
                                                          units_duration(touch->wall_us).text,
                                                          touch->recorded.jobs));
    add_steps(answer, touch);
    add_caveats(answer, touch, touched);
    add_warnings(answer, recipes, unused, unused_count);
}
