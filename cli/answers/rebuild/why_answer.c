#include "cli/answers/rebuild/why_answer.h"

#include "cli/answers/rebuild/cause_words.h"
#include "shared/base/path.h"
#include "shared/tools/project_files.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum {
    WIDTH_FOR_DETAILS = 130
};

struct why {
    struct causes *causes;
    const bool *wanted;
    const char *earlier_path;
    bool has_room;
};

static bool matches(const char *glob, const char *text)
{
    return strcmp(glob, text) == 0 || fnmatch(glob, text, 0) == 0;
}

static bool wrote_match(const struct graph *graph, uint32_t step, const char *glob)
{
    const struct build *build = graph->build;

    for (uint32_t i = graph->steps.items[step].first; i != NO_PROGRAM;
         i = graph->steps.next_program[i]) {
        FOR_EACH_ACCESS (access, build, &build->programs.items[i]) {
            const struct file *file = &build->files.items[access->file];

            if (access->kind == ACCESS_WRITE && file_lasts(file) &&
                (matches(glob, file->path) || matches(glob, path_base(file->path)) ||
                 matches(glob, project_file_shown(build, file->path))))
                return true;
        }
    }
    return false;
}

bool *why_match_steps(const struct graph *graph, const char *glob)
{
    bool *wanted = mem_alloc(graph->steps.count, sizeof *wanted), any = false;
    char *end;
    unsigned long id = strtoul(glob, &end, 10);

    for (uint32_t i = 0; i < graph->steps.count; i++) {
        wanted[i] = (*end == '\0' && id == graph->steps.items[i].first + 1UL) ||
                    matches(glob, graph->steps.items[i].name) ||
                    matches(glob, graph->keys.keys[i]) || wrote_match(graph, i, glob);
        any |= wanted[i];
    }
    if (any)
        return wanted;
    free(wanted);
    return NULL;
}

/* The wanted step that is nearest to the cause that was followed last, or NO_STEP. */
static uint32_t nearest_wanted(const struct why *why)
{
    const struct causes *causes = why->causes;

    for (size_t i = 0; i < causes->reached.count; i++)
        for (uint32_t step = causes->recipes.list.items[causes->reached.items[i]].first_step;
             step != NO_STEP; step = causes->recipes.next_step[step])
            if (why->wanted[step])
                return step;
    return NO_STEP;
}

struct link {
    const struct step *step;
    const char *input; /* that the step before it made; or NULL */
};

struct chain {
    struct link *items; /* from the wanted step back to the cause */
    size_t count, capacity;
};

static struct chain find_chain(const struct why *why)
{
    const struct causes *causes = why->causes;
    const struct recipes *recipes = &causes->recipes;
    struct chain chain = {0};

    for (uint32_t step = nearest_wanted(why); step != NO_STEP;) {
        uint32_t into = causes->feed_into[recipes->of_step[step]];
        const struct feed *feed = into == NO_FEED ? NULL : &recipes->feeds.items[into];

        *ARRAY_PUSH(&chain) = (struct link){
            recipe_step(recipes, step),
            feed && feed->file != NO_FILE ? causes->build->files.items[feed->file].path : NULL};
        step = feed ? recipes->list.items[feed->from].main_step : NO_STEP;
    }
    return chain;
}

static void add_steps(struct row *row, const struct why *why)
{
    const struct causes *causes = why->causes;
    const struct recipes *recipes = &causes->recipes;

    row_begin_list(row, "steps");
    for (size_t i = 0; i < causes->reached.count; i++)
        for (uint32_t step = recipes->list.items[causes->reached.items[i]].first_step;
             step != NO_STEP; step = recipes->next_step[step])
            row_add_item(row, value_count((int64_t)recipe_step(recipes, step)->first + 1));
    row_end(row);
    if (!why->wanted)
        return;

    struct chain chain = find_chain(why);
    row_begin_list(row, "chain");
    for (size_t i = chain.count; i-- > 0;) {
        row_begin_object(row, NULL);
        row_add(row, "id", NULL, value_count((int64_t)chain.items[i].step->first + 1));
        row_add(row, "name", NULL, value_text(chain.items[i].step->name));
        row_add(row, "input", NULL, value_text(chain.items[i].input));
        row_end(row);
    }
    row_end(row);
    free(chain.items);
}

static void fill_cause(struct row *row, void *context, size_t index)
{
    const struct why *why = context;
    struct causes *causes = why->causes;
    const struct cause *cause = &causes->list.items[index];

    row->subject = (struct subject){SUBJECT_CAUSE, .index = (uint32_t)index};
    row_add(row, "kind", NULL, value_text(cause_kind(cause)));
    row_add(
        row, "path", NULL,
        value_text(cause->file == NO_FILE ? NULL : causes->build->files.items[cause->file].path));
    row_add(row, "step_count", "steps", value_count(cause->step_count));
    row_add(row, "cpu_s", "CPU", value_duration(cause->cpu_us));
    cause_add_summary(row_scratch(row), causes, cause);
    row_add(row, NULL, "cause", value_text(row->scratch.data));
    buffer_add(&row->scratch, "; ");
    cause_add_detail(&row->scratch, causes, cause);
    row_add(row, "message", NULL, value_text(row->scratch.data));
    cause_add_detail(row_scratch(row), causes, cause);
    row_add(row, NULL, why->has_room || row->audience == FOR_PAGE ? "" : NULL,
            value_text(row->scratch.data));
    row_add(row, "every_build", NULL, value_flag(cause_recurs(cause)));
    if (row->audience == FOR_SCRIPTS) {
        causes_follow(causes, cause);
        add_steps(row, why);
    }
}

static struct table table_of(struct answer *answer, struct why why)
{
    struct why *kept = pool_alloc(&answer->pool, 1, sizeof *kept);

    *kept = why;
    kept->has_room = answer->width >= WIDTH_FOR_DETAILS;
    return (struct table){.key = "causes",
                          .title = "Why steps ran",
                          .sorted_by = "CPU",
                          .count = why.causes->list.count,
                          .fill = fill_cause,
                          .context = kept};
}

struct table why_table(struct answer *answer, struct causes *causes)
{
    return table_of(answer, (struct why){.causes = causes});
}

static int64_t cpu_of_steps(const struct steps *steps)
{
    int64_t cpu_us = 0;

    for (size_t i = 0; i < steps->count; i++)
        cpu_us += steps->items[i].cpu_us;
    return cpu_us;
}

static void fill_facts(struct row *row, void *context)
{
    const struct why *why = context;
    const struct steps *steps = &why->causes->recipes.graph->steps;

    row_add(row, "step_count", NULL, value_count((int64_t)steps->count));
    row_add(row, "cpu_s", NULL, value_duration(cpu_of_steps(steps)));
    row_add(row, "incremental", NULL, value_flag(recipes_are_incremental(&why->causes->recipes)));
    row_add(row, "since", NULL, value_text(why->earlier_path));
}

static void add_chain(struct answer *answer, const struct why *why, const struct cause *cause)
{
    struct chain chain = find_chain(why);
    struct buffer text = {0};

    cause_add_summary(&text, why->causes, cause);
    answer_add_words(answer, BLOCK_PARAGRAPH, "Because %s:", text.data);
    for (size_t i = chain.count; i-- > 0;) {
        const struct link *link = &chain.items[i];

        answer_add_words(answer, BLOCK_CHART, "→ %s%s%s", link->step->name,
                         link->input ? ", which needs " : "",
                         link->input ? project_file_shown(why->causes->build, link->input) : "");
    }
    buffer_free(&text);
    free(chain.items);
}

static void add_wanted(struct answer *answer, struct table table)
{
    const struct why *why = table.context;
    struct causes *causes = why->causes;
    size_t *picked = pool_alloc(&answer->pool, causes->list.count, sizeof *picked);

    table.count = 0;
    table.picked = picked;
    for (size_t i = 0; i < causes->list.count; i++) {
        causes_follow(causes, &causes->list.items[i]);
        if (nearest_wanted(why) == NO_STEP)
            continue;
        if (table.count < answer->row_limit)
            add_chain(answer, why, &causes->list.items[i]);
        picked[table.count++] = i;
    }
    answer_add_table_for(answer, FOR_SCRIPTS, table);
    if (table.count == 0)
        answer_add_words(answer, BLOCK_PARAGRAPH,
                         "That step makes nothing that a tool could find up to date, so it runs on "
                         "every build.");
    if (table.count > answer->row_limit)
        answer_add_words(answer, BLOCK_PARAGRAPH,
                         "It has %zu more causes, which --format json lists.",
                         table.count - answer->row_limit);
}

static void add_notes(struct answer *answer, const struct causes *causes)
{
    const struct steps *steps = &causes->recipes.graph->steps;
    struct buffer text = {0};

    for (size_t i = 0; i < MIN_OF(causes->list.count, answer->row_limit); i++) {
        const struct cause *cause = &causes->list.items[i];

        buffer_truncate(&text, 0);
        cause_add_summary(&text, causes, cause);
        buffer_add(&text, "; ");
        cause_add_detail(&text, causes, cause);
        if (cause_recurs(cause) && !cause->is_meant)
            answer_add_words(answer, BLOCK_PARAGRAPH, "%s. %s", text.data, cause_remedy(cause));
        else if (cause->reason == REASON_UNKNOWN)
            answer_add_words(answer, BLOCK_PARAGRAPH,
                             "Where the cause is unknown, the trace shows no newer input and no "
                             "missing output. %s",
                             causes->has_earlier
                                 ? "The tool may have been forced, or go by a variable or a file "
                                   "that no step opens."
                                 : "If a command changed, --since with an earlier trace shows it.");
    }
    if (causes->step_count < steps->count)
        answer_add_words(answer, BLOCK_PARAGRAPH,
                         "Left out: %s (%s CPU) of the kind that runs on every build, to check, "
                         "print or start a sub-build, or as a command of a script.",
                         steps_counted(steps->count - causes->step_count).text,
                         units_duration(cpu_of_steps(steps) - causes->cpu_us).text);
    buffer_free(&text);
}

void why_answer(struct answer *answer, struct causes *causes, const bool *wanted,
                const char *earlier_path)
{
    const struct build *build = causes->build;
    const struct steps *steps = &causes->recipes.graph->steps;
    const char **warnings = pool_alloc(&answer->pool, build->warnings.count + 1, sizeof *warnings);
    struct table table =
        table_of(answer, (struct why){causes, wanted, .earlier_path = earlier_path});
    size_t count = 0;

    answer_add_facts(answer, fill_facts, table.context);
    if (wanted) {
        add_wanted(answer, table);
    } else {
        if (steps->count == 0)
            answer_add_words(answer, BLOCK_PARAGRAPH, "No step ran: everything was up to date.");
        else
            answer_add_words(answer, BLOCK_PARAGRAPH, "%s ran (%s CPU)%s.",
                             steps_counted(steps->count).text,
                             units_duration(cpu_of_steps(steps)).text,
                             causes->list.count == 0 ? ", but nothing was rebuilt" : "");
        answer_add_table(answer, table);
        add_notes(answer, causes);
    }
    if (!build->has_reads)
        warnings[count++] = "The trace does not have every file that was read and replaced, so "
                            "causes may be missing. Record the build again, with files and below "
                            "the journal's limit.";
    for (size_t i = 0; i < build->warnings.count; i++)
        warnings[count++] = build->warnings.items[i];
    answer_add_caveats(answer,
                       (struct caveats){"warnings", warnings, count, .before = "Warning: "});
}
