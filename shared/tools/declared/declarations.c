#include "shared/tools/declared/declarations.h"

#include "shared/base/clock.h"
#include "shared/tools/declared/readers.h"

#include <stdlib.h>

enum {
    BUDGET_PERCENT = 1,
    LEAST_BUDGET_US = 5000,
    WARNED_PERCENT = 10, /* of the build's length, which unread schedulers must take together */
};

static const struct {
    const char *names;
    enum graph_state (*read)(struct run *run);
} readers[] = {
    {"make gmake gnumake remake", gnu_make_read},
    {"ninja ninja-build samu n2", ninja_read},
    {"cargo", cargo_read},
};

static const char *const why_unread[GRAPH_STATE_COUNT] = {
    [GRAPH_TOO_COSTLY] = "would have taken over 1% of the build's time to read",
    [GRAPH_CHANGED] = "were changed or removed before the trace was written",
    [GRAPH_UNREADABLE] = "could not be read",
};

struct survey {
    struct build *build;
    int64_t deadline_ns;
    uint32_t *first_child, *next_sibling;
    struct map recorded_targets;
    ARRAY(uint32_t) children;
    int64_t unread_us[GRAPH_STATE_COUNT];
};

int64_t declarations_budget_us(const struct build *build)
{
    return MAX_OF(build->end_us / 100 * BUDGET_PERCENT, LEAST_BUDGET_US);
}

int64_t run_end_us(const struct run *run, uint32_t program)
{
    const struct program *programs = run->build->programs.items;
    uint32_t next =
        programs[program].ending == ENDING_EXEC ? run->first_child[program] : NO_PROGRAM;

    while (next != NO_PROGRAM) {
        if (programs[next].in_place)
            program = next;
        next = programs[next].in_place ? run->first_child[next] : run->next_sibling[next];
    }
    return programs[program].end_us;
}

static void link_children(struct survey *survey)
{
    const struct build *build = survey->build;

    survey->first_child = mem_alloc(build->programs.count, sizeof *survey->first_child);
    survey->next_sibling = mem_alloc(build->programs.count, sizeof *survey->next_sibling);
    for (size_t i = 0; i < build->programs.count; i++)
        survey->first_child[i] = survey->next_sibling[i] = NO_PROGRAM;
    for (uint32_t i = (uint32_t)build->programs.count; i-- > 0;) {
        uint32_t parent = build->programs.items[i].parent;

        if (parent < i) {
            survey->next_sibling[i] = survey->first_child[parent];
            survey->first_child[parent] = i;
        }
    }
}

/* A configurer's trial builds lie in folders that it removes at once. */
static bool is_trial(const struct build *build, const struct program *program)
{
    for (uint32_t i = program->parent; i != NO_PROGRAM; i = build->programs.items[i].parent)
        if (program_has_trait(&build->programs.items[i], TOOL_CONFIGURES))
            return true;
    return false;
}

static void warn_if_unread(struct survey *survey, const struct run *run)
{
    struct build *build = survey->build;
    const struct program *program = &build->programs.items[run->facts->program];
    enum graph_state state = run->facts->graph;

    if (!why_unread[state] || is_trial(build, program))
        return;
    survey->unread_us[state] += program->end_us - program->start_us;
    if (survey->unread_us[state] >= build->end_us / 100 * WARNED_PERCENT)
        build_warn(build, "the build files of %s %s, so some dependencies may be missing",
                   run->call.name, why_unread[state]);
}

static void read_run(struct survey *survey, struct run *run, enum graph_state (*read)(struct run *))
{
    struct build *build = survey->build;

    /* The tool's own folder is the one before any -C. */
    run->reading =
        (struct reading){reading_load_file, survey->deadline_ns, .folder = run_child(run, 0)->cwd};
    if (!run->reading.folder)
        return;
    run->facts->graph = read(run);
    if (reading_failed(&run->reading))
        run->facts->graph = run->reading.fault;
    else
        rules_declare(&run->rules, &build->declared, &build->pool);
    /* A lone child waits for nothing. Its rule was read only to say why it ran. */
    if (run->child_count == 1)
        run->facts->graph = GRAPH_DECLARED;
    warn_if_unread(survey, run);
    rules_free(&run->rules);
    pool_free(&run->reading.pool);
}

static void read_scheduler(struct survey *survey, struct scheduler_facts *facts)
{
    struct build *build = survey->build;

    survey->children.count = 0;
    for (uint32_t child = survey->first_child[facts->program]; child != NO_PROGRAM;
         child = survey->next_sibling[child])
        *ARRAY_PUSH(&survey->children) = child;

    struct run run = {
        .build = build,
        .declared = &build->declared,
        .recorded_targets = &survey->recorded_targets,
        .facts = facts,
        .call = tool_of_program(&build->programs.items[facts->program]),
        .children = survey->children.items,
        .child_count = (uint32_t)survey->children.count,
        .first_child = survey->first_child,
        .next_sibling = survey->next_sibling,
    };
    /* With no child there is nothing to read, which is why a null build costs nothing. */
    if (run.child_count < 2)
        facts->graph = GRAPH_DECLARED;
    for (size_t i = 0; run.child_count > 0 && i < ARRAY_LEN(readers); i++)
        if (words_listed(run.call.name, readers[i].names))
            read_run(survey, &run, readers[i].read);
}

void declarations_read(struct build *build, int64_t budget_us)
{
    struct survey survey = {build, .deadline_ns =
                                       clock_ns(CLOCK_THREAD_CPUTIME_ID) + budget_us * NS_PER_US};

    link_children(&survey);
    for (uint32_t i = 0; i < build->declared.targets.count; i++)
        map_put(&survey.recorded_targets, build->declared.targets.items[i].program, i);
    for (size_t i = 0; i < build->declared.schedulers.count; i++)
        read_scheduler(&survey, &build->declared.schedulers.items[i]);
    free(survey.first_child);
    free(survey.next_sibling);
    free(survey.children.items);
    map_free(&survey.recorded_targets);
}
