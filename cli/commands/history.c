/* proctrace history: totals over many builds, and the changes that lasted. */
#include "cli/answers/history/history_answer.h"
#include "cli/command.h"
#include "cli/input/load.h"
#include "cli/input/runs.h"
#include "cli/output/destination.h"
#include "cli/output/overwrite.h"

enum {
    MOST_ROWS = 30,
    MOST_HTML_ROWS = 1000,
};

enum {
    OPTION_FORMAT,
    OPTION_OUTPUT,
};

static const struct option_spec options[] = {
    [OPTION_FORMAT] = OPTION_SPEC_REPORT_FORMATS,
    [OPTION_OUTPUT] = OPTION_SPEC_OUTPUT,
    {0},
};

/* One trace that cannot be read must not hide all the others. */
static bool read_runs(struct history *history, const struct runs *runs, const char *output,
                      struct error *err)
{
    struct error fault = {""};

    for (size_t i = 0; i < runs->paths.count; i++) {
        struct build build;
        const char *path = runs->paths.items[i];

        build_init(&build);

        bool is_read = load_build(path, &build, NULL, &fault);
        /* The last run's output may lie among the traces, and is fine to replace. */
        bool is_output = !overwrite_check(output, path, err);
        if (is_read && is_output) {
            build_free(&build);
            return false;
        }
        if (is_read)
            history_add(history, path, &build);
        else if (!is_output)
            *ARRAY_PUSH(&history->warnings) =
                pool_printf(&history->pool, "skipped a build: %s", fault.message);
        build_free(&build);
    }
    *err = (struct error){0};
    return history->builds.count > 0 || error_set(err, "%s", fault.message);
}

static bool load_again(const char *path, struct build *build)
{
    return load_build(path, build, NULL, &(struct error){0});
}

static bool write_history(struct history *history, struct destination *destination,
                          struct error *err)
{
    struct answer answer = {"proctrace history", .row_limit = destination->format == FORMAT_HTML
                                                                  ? MOST_HTML_ROWS
                                                                  : MOST_ROWS};

    history_search(history);
    history_explain(history, load_again);
    if (!destination_begin_answer(destination, &answer, err))
        return false;
    history_answer(&answer, history);
    return destination_end_answer(destination, &answer, err);
}

static int run_history(const struct arguments *arguments, struct error *err)
{
    struct destination destination;
    struct history history = {0};
    struct runs runs = {0};

    if (!destination_choose(&destination, REPORT_FORMATS, arguments->values[OPTION_FORMAT],
                            arguments->values[OPTION_OUTPUT], err))
        return STATUS_USAGE;

    bool done = runs_find(&runs, arguments->operands, (size_t)arguments->operand_count, err) &&
                read_runs(&history, &runs, destination.path, err) &&
                write_history(&history, &destination, err);
    history_free(&history);
    runs_free(&runs);
    return done ? STATUS_OK : STATUS_FAILED;
}

const struct command command_history = {
    .name = "history",
    .operands = "[PATH...]",
    .summary = "Show totals over many builds, and the changes that lasted",
    .details = "Each lasting change has its step, its cause, and its first and last good commit. A "
               "change lasts if it "
               "holds for three builds.\n\n"
               "Each PATH is one build: a trace, or a folder with the traces of one job. A folder "
               "that is given alone holds "
               "the builds, as traces or as folders. It defaults to PROCTRACE_DIR.",
    .examples = "proctrace history main.json build.json branch.json\n"
                "proctrace history traces -o history.html",
    .options = options,
    .max_operands = -1,
    .run = run_history,
};
