/* proctrace report: where a build's time and memory went, and what to do about it. */
#include "cli/answers/report/report.h"
#include "cli/arguments.h"
#include "cli/input/load.h"
#include "cli/output/destination.h"
#include "cli/output/overwrite.h"
#include "cli/spelling.h"
#include "cli/support/message.h"
#include "cli/symbols/symbolize.h"
#include "shared/base/words.h"

#include <string.h>

enum {
    DEFAULT_ROWS = 10,
    SYMBOL_WARNINGS_SHOWN = 3,
    STATUS_FOUND = 3,
};

enum {
    OPTION_FORMAT,
    OPTION_OUTPUT,
    OPTION_ROWS,
    OPTION_FAIL_ON,
    OPTION_SINCE,
    OPTION_BINARY_PATH,
};

static const struct option_spec options[] = {
    [OPTION_FORMAT] = OPTION_SPEC_REPORT_FORMATS,
    [OPTION_OUTPUT] = OPTION_SPEC_OUTPUT,
    [OPTION_ROWS] = {"rows", 'n', "N",
                     .help = "Rows in a text or Markdown table, or 'all' (default 10)"},
    [OPTION_FAIL_ON] = {"fail-on", 0, "KIND,...",
                        .help = "Exit with 3 if there is a finding of such a kind"},
    [OPTION_SINCE] = {"since", 0, "TRACE",
                      .help = "Add what changed since this earlier build, as diff finds it"},
    [OPTION_BINARY_PATH] = OPTION_SPEC_BINARY_PATH,
    {0},
};

static bool parse_rows(const char *text, size_t *rows, struct error *err)
{
    int64_t count = DEFAULT_ROWS;

    if (text && strcmp(text, "all") == 0)
        count = INT64_MAX;
    else if (text && !arguments_whole_number(text, 1, INT64_MAX, &count))
        return error_set(err, "--rows takes a number above 0 or 'all', not '%s'", text);
    *rows = (size_t)count;
    return true;
}

static bool check_kind(const char *typed, struct error *err)
{
    struct spelling spelling = {.typed = typed};
    struct buffer kinds = {0};

    for (const char *const *kind = finding_kinds; *kind; kind++)
        if (strcmp(*kind, typed) == 0)
            return true;
    for (const char *const *kind = finding_kinds; *kind; kind++) {
        spelling_consider(&spelling, *kind);
        buffer_printf(&kinds, "%s%s", kinds.size > 0 ? ", " : "", *kind);
    }
    error_format(err, "--fail-on: '%s' is no kind of finding; %s %s%s", typed,
                 spelling.nearest ? "did you mean" : "the kinds are",
                 spelling.nearest ? spelling.nearest : kinds.data, spelling.nearest ? "?" : "");
    buffer_free(&kinds);
    return false;
}

/* `kinds` gets them as a list for words_listed. A misspelt one would let every build pass. */
static bool parse_kinds(const char *text, struct buffer *kinds, struct error *err)
{
    for (const char *rest = text; rest;) {
        size_t length = strcspn(rest += strspn(rest, " "), ","), start = kinds->size;

        buffer_append(kinds, rest, length);
        if (!check_kind(buffer_text(kinds) + start, err))
            return false;
        buffer_add_char(kinds, ' ');
        rest = rest[length] ? rest + length + 1 : NULL;
    }
    return true;
}

static int judge(const struct report *report, const char *kinds, struct error *err)
{
    for (size_t i = 0; i < report->findings.list.count; i++) {
        const struct finding *finding = &report->findings.list.items[i];

        if (words_listed(finding->kind, kinds)) {
            error_format(err, "%s: %s", finding->kind, finding->message);
            return STATUS_FOUND;
        }
    }
    if (*kinds && (report->build->is_cut_short || report->build->omission)) {
        error_format(err, "cannot judge --fail-on: a part of the build is missing");
        return STATUS_FAILED;
    }
    for (const char *const *kind = finding_kinds; *kind; kind++) {
        const char *why = findings_why_unexamined(report->build, *kind);

        if (why && words_listed(*kind, kinds))
            message_print("warning: %s, so it cannot show %s", why, *kind);
    }
    return STATUS_OK;
}

/* `builds` has only its sides, and the old one has no path without --since. */
static int write_report(struct destination *destination, struct diff *builds, size_t rows,
                        const char *failing_kinds, struct error *err)
{
    struct answer answer = {"proctrace report", .row_limit = rows};
    struct report report;

    if (!destination_begin_answer(destination, &answer, err))
        return STATUS_FAILED;
    report_make(builds->new.build, &report);
    if (builds->old.path)
        diff_make(report.since = builds);
    report_add_stacks(&report);
    report_answer(&answer, &report, builds->new.path);

    int status = destination_end_answer(destination, &answer, err)
                     ? judge(&report, failing_kinds, err)
                     : STATUS_FAILED;
    report_free(&report);
    return status;
}

static int run_report(const struct arguments *arguments, struct error *err)
{
    const char *const *values = arguments->values;
    struct destination destination;
    struct build build, old;
    struct diff builds = {.old.build = &old, .new.build = &build};
    size_t rows;
    struct buffer kinds = {0};

    if (!destination_choose(&destination, REPORT_FORMATS, values[OPTION_FORMAT],
                            values[OPTION_OUTPUT], err) ||
        !parse_rows(values[OPTION_ROWS], &rows, err) ||
        !parse_kinds(values[OPTION_FAIL_ON], &kinds, err)) {
        buffer_free(&kinds);
        return STATUS_USAGE;
    }
    build_init(&build);
    build_init(&old);

    bool done =
        load_build(arguments->operands[0], &build, &builds.new.path, err) &&
        overwrite_check(destination.path, builds.new.path, err) &&
        (!values[OPTION_SINCE] || (load_build(values[OPTION_SINCE], &old, &builds.old.path, err) &&
                                   overwrite_check(destination.path, builds.old.path, err)));
    symbolize_timings(&build);
    if (done && report_has_stacks(&build))
        symbolize_to_show(&build, values[OPTION_BINARY_PATH], SYMBOL_WARNINGS_SHOWN);

    int status =
        done ? write_report(&destination, &builds, rows, buffer_text(&kinds), err) : STATUS_FAILED;
    diff_free(&builds);
    build_free(&old);
    build_free(&build);
    buffer_free(&kinds);
    return status;
}

const struct command command_report = {
    .name = "report",
    .operands = "[TRACE]",
    .summary = "Show where the time and memory went, and what to do about it",
    .details = "It lists what is wrong, the slowest steps and programs, the critical path and what "
               "was alive at the memory peak. The HTML page adds a timeline. Without --format, the "
               "suffix of --output decides.\n\n" HELP_ON_TRACE,
    .examples = "proctrace report\n"
                "proctrace report build.json -o build.html\n"
                "proctrace report branch.json --since main.json -o branch.html\n"
                "proctrace report --format markdown >> \"$GITHUB_STEP_SUMMARY\"\n"
                "proctrace report --fail-on missing_dependency,stale_read,write_conflict",
    .options = options,
    .max_operands = 1,
    .run = run_report,
};
