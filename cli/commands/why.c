/* proctrace why: the root causes of an incremental build. */
#include "cli/answers/diff/step_match.h"
#include "cli/answers/rebuild/why_answer.h"
#include "cli/command.h"
#include "cli/input/load.h"
#include "cli/output/destination.h"
#include "cli/output/overwrite.h"

#include <stdlib.h>

enum {
    OPTION_SINCE,
    OPTION_STEP,
    OPTION_FORMAT,
    OPTION_OUTPUT,
};

enum {
    MOST_ROWS = 15,
    MOST_HTML_ROWS = 500,
};

static const struct option_spec options[] = {
    [OPTION_SINCE] = {"since", 0, "TRACE",
                      .help = "An earlier build, in which to look for changed commands (default: "
                              "the trace before the default one)"},
    [OPTION_STEP] = {"step", 0, "GLOB",
                     .help = "Show the chain to the step with this id, name, key or output"},
    [OPTION_FORMAT] = OPTION_SPEC_REPORT_FORMATS,
    [OPTION_OUTPUT] = OPTION_SPEC_OUTPUT,
    {0},
};

struct side {
    struct build build;
    struct graph graph;
    const char *path; /* NULL until it is loaded */
};

static bool write_why(struct side *new, struct side *old, const char *glob,
                      struct destination *destination, struct error *err)
{
    struct answer answer = {"proctrace why", .row_limit = destination->format == FORMAT_HTML
                                                              ? MOST_HTML_ROWS
                                                              : MOST_ROWS};
    bool *wanted = glob ? why_match_steps(&new->graph, glob) : NULL;

    if (glob && !wanted)
        return error_set(err, "no step that ran in '%s' has a name, a key or an output like '%s'",
                         new->path, glob);

    uint32_t *step_of = old->path ? step_match(&old->graph.keys, &new->graph.keys) : NULL;
    struct causes causes;
    causes_find(&new->graph, old->path ? &(struct earlier_build){&old->graph, step_of} : NULL,
                &causes);

    bool done = destination_begin_answer(destination, &answer, err);
    if (done) {
        why_answer(&answer, &causes, wanted, old->path);
        done = destination_end_answer(destination, &answer, err);
    }
    causes_free(&causes);
    free(step_of);
    free(wanted);
    return done;
}

static bool load_new(const char *path, struct side *new, struct error *err)
{
    if (!load_build(path, &new->build, &new->path, err))
        return false;
    if (new->build.programs.count == 0)
        return error_set(err, "'%s' holds no processes; record with proctrace-run", new->path);
    return new->build.has_files ||
           error_set(err,
                     "'%s' does not say which files were used; record it again without --no-files",
                     new->path);
}

/* Only a build that was named must be there. */
static bool load_old(const struct arguments *arguments, struct side *old, struct error *err)
{
    if (arguments->values[OPTION_SINCE])
        return load_build(arguments->values[OPTION_SINCE], &old->build, &old->path, err);
    if (arguments->operand_count > 0 ||
        !load_previous_build(&old->build, &old->path, &(struct error){0}))
        old->path = NULL;
    return true;
}

static void make_graph(struct side *side)
{
    graph_make(&side->build, &side->graph);
    graph_add_keys(&side->graph);
}

static int run_why(const struct arguments *arguments, struct error *err)
{
    const char *const *values = arguments->values;
    struct side new = {0}, old = {0};
    struct destination destination;

    if (!destination_choose(&destination, REPORT_FORMATS, values[OPTION_FORMAT],
                            values[OPTION_OUTPUT], err))
        return STATUS_USAGE;
    build_init(&new.build);
    build_init(&old.build);

    bool done = load_new(arguments->operands[0], &new, err) && load_old(arguments, &old, err) &&
                overwrite_check(destination.path, new.path, err) &&
                (!old.path || overwrite_check(destination.path, old.path, err));
    if (done) {
        make_graph(&new);
        if (old.path)
            make_graph(&old);
        done = write_why(&new, &old, values[OPTION_STEP], &destination, err);
    }
    graph_free(&new.graph);
    graph_free(&old.graph);
    build_free(&new.build);
    build_free(&old.build);
    return done ? STATUS_OK : STATUS_FAILED;
}

const struct command command_why = {
    .name = "why",
    .operands = "[TRACE]",
    .summary = "Show why the steps of an incremental build ran",
    .details = "It lists the root causes, each with the steps and the CPU time that it cost. A "
               "changed input and a missing output need only this trace. A changed command needs "
               "an earlier one.\n\n" HELP_ON_TRACE,
    .examples = "proctrace why\n"
                "proctrace why --step tcp.o\n"
                "proctrace why branch.json --since main.json --format json",
    .options = options,
    .max_operands = 1,
    .run = run_why,
};
