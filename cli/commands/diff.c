/* proctrace diff: what got slower or bigger between two builds. */
#include "cli/answers/diff/diff_answer.h"
#include "cli/command.h"
#include "cli/input/load.h"
#include "cli/input/runs.h"
#include "cli/output/destination.h"
#include "cli/output/overwrite.h"
#include "cli/support/message.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    STATUS_EXCEEDED = 3,
    MOST_ROWS = 15,
    MOST_HTML_ROWS = 500,
};

enum {
    OPTION_FAIL_ABOVE,
    OPTION_METRIC,
    OPTION_FORMAT,
    OPTION_OUTPUT,
};

static const struct option_spec options[] = {
    [OPTION_FAIL_ABOVE] = {"fail-above", 0, "PERCENT",
                           .help = "Exit with 3 if the total grew by more than this"},
    [OPTION_METRIC] = {"metric", 0, "METRIC",
                       .help = "The total that --fail-above judges: cpu (default), wall or "
                               "memory"},
    [OPTION_FORMAT] = OPTION_SPEC_REPORT_FORMATS,
    [OPTION_OUTPUT] = OPTION_SPEC_OUTPUT,
    {0},
};

struct request {
    struct destination destination;
    bool has_limit;
    double limit_percent;
    enum metric metric;
};

static bool parse_limit(const char *text, double *percent, struct error *err)
{
    char *end;

    *percent = strtod(text, &end);
    if (end == text || (*end && strcmp(end, "%") != 0) || !isfinite(*percent) || *percent < 0)
        return error_set(err, "--fail-above takes a percentage of 0 or more, not '%s'", text);
    return true;
}

static bool parse_metric(const char *text, enum metric *metric, struct error *err)
{
    for (*metric = 0; *metric < METRIC_COUNT; ++*metric)
        if (strcmp(text, metric_names[*metric].key) == 0)
            return true;
    return error_set(err, "--metric takes cpu, wall or memory, not '%s'", text);
}

static bool parse_request(const struct arguments *arguments, struct request *request,
                          struct error *err)
{
    const char *const *values = arguments->values;

    if (arguments->operand_count == 1)
        return error_set(err, "give two traces, the old and the new, or none for the last two");
    request->has_limit = values[OPTION_FAIL_ABOVE];
    return (!request->has_limit ||
            parse_limit(values[OPTION_FAIL_ABOVE], &request->limit_percent, err)) &&
           (!values[OPTION_METRIC] || parse_metric(values[OPTION_METRIC], &request->metric, err)) &&
           destination_choose(&request->destination, REPORT_FORMATS, values[OPTION_FORMAT],
                              values[OPTION_OUTPUT], err);
}

static void print_warnings(const struct diff_side *side)
{
    for (size_t i = 0; i < side->build->warnings.count; i++)
        message_print("%s: %s", side->path, side->build->warnings.items[i]);
}

static bool spares_inputs(const struct request *request, const struct baseline *baseline,
                          const char *new_path, struct error *err)
{
    for (size_t i = 0; i < baseline->count; i++)
        if (!overwrite_check(request->destination.path, baseline->runs[i].path, err))
            return false;
    return overwrite_check(request->destination.path, new_path, err);
}

static int write_diff(struct request *request, struct diff *diff, struct baseline *baseline,
                      struct error *err)
{
    struct destination *destination = &request->destination;
    struct gate judged = gate_judge(diff, baseline, request->limit_percent);
    struct gate *gate = request->has_limit ? &judged : NULL;
    struct answer answer = {"proctrace diff", .row_limit = destination->format == FORMAT_HTML
                                                               ? MOST_HTML_ROWS
                                                               : MOST_ROWS};

    print_warnings(&diff->old);
    print_warnings(&diff->new);
    if (!spares_inputs(request, baseline, diff->new.path, err) ||
        !destination_begin_answer(destination, &answer, err))
        return STATUS_FAILED;
    diff_answer(&answer, diff, baseline, gate);
    if (!destination_end_answer(destination, &answer, err))
        return STATUS_FAILED;

    if (!gate || gate->verdict == VERDICT_PASSED)
        return STATUS_OK;
    error_format(err, "%s%s", gate->verdict == VERDICT_UNKNOWN ? "cannot judge --fail-above: " : "",
                 gate->reason);
    return gate->verdict == VERDICT_EXCEEDED ? STATUS_EXCEEDED : STATUS_FAILED;
}

/* One run that can be read is enough. `paths` is NULL for the default one. */
static bool load_baseline(const char *const *paths, struct build *builds, struct baseline *baseline,
                          struct pool *pool, struct error *err)
{
    struct error fault = {""};
    bool has_any = false;

    for (size_t i = 0; i < baseline->count; i++) {
        struct baseline_run *run = &baseline->runs[i];
        bool is_read = paths ? load_build(paths[i], &builds[i], &run->path, &fault)
                             : load_previous_build(&builds[i], &run->path, &fault);

        run->build = is_read ? &builds[i] : NULL;
        run->flaw = is_read ? NULL : pool_printf(pool, "is unreadable: %s", fault.message);
        has_any |= is_read;
    }
    return has_any || error_set(err, "%s", fault.message);
}

static int run_diff(const struct arguments *arguments, struct error *err)
{
    struct request request = {.metric = METRIC_CPU};
    bool named = arguments->operand_count > 0;
    struct runs olds = {0};
    int status = STATUS_FAILED;

    if (!parse_request(arguments, &request, err))
        return STATUS_USAGE;
    for (int i = 0; i + 1 < arguments->operand_count; i++)
        if (!runs_add_nested(&olds, arguments->operands[i]))
            *ARRAY_PUSH(&olds.paths) = arguments->operands[i];

    size_t count = named ? olds.paths.count : 1;
    struct build *builds = mem_alloc(count + 1, sizeof *builds); /* the new one is last */
    struct diff diff = {.new.build = &builds[count]};
    struct baseline baseline = {pool_alloc(&diff.pool, count, sizeof *baseline.runs), count,
                                .metric = request.metric};
    for (size_t i = 0; i <= count; i++)
        build_init(&builds[i]);
    if (load_baseline(olds.paths.items, builds, &baseline, &diff.pool, err) &&
        load_build(named ? arguments->operands[arguments->operand_count - 1] : NULL, &builds[count],
                   &diff.new.path, err)) {
        baseline_settle(&baseline, diff.new.build, &diff.pool);
        diff.old = (struct diff_side){baseline.middle->build, .path = baseline.middle->path};
        diff_make(&diff);
        status = write_diff(&request, &diff, &baseline, err);
    }
    diff_free(&diff);
    for (size_t i = 0; i <= count; i++)
        build_free(&builds[i]);
    free(builds);
    runs_free(&olds);
    return status;
}

const struct command command_diff = {
    .name = "diff",
    .operands = "[OLD... NEW]",
    .summary = "Show what got slower or bigger between two builds, and why",
    .details =
        "Steps are matched even across checkouts, and changes within noise are left out. With "
        "--fail-above, a build never passes if it failed, is incomplete, or ran other commands.\n\n"
        "OLD and NEW are traces, or folders of traces. Several OLDs, or a folder of such folders, "
        "are runs of one baseline, and "
        "count by their median. They default to proctrace.old.json and "
        "proctrace.json, else the two newest traces in PROCTRACE_DIR.",
    .examples = "proctrace diff\n"
                "proctrace diff main.json branch.json --fail-above 10 -o diff.md\n"
                "proctrace diff main.json build.json branch.json --fail-above 10",
    .options = options,
    .max_operands = -1,
    .run = run_diff,
};
