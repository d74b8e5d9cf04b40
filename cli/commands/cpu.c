/* proctrace cpu: CPU share for each program in each period. */
#include "cli/analysis/cpu_of_build.h"
#include "cli/arguments.h"
#include "cli/input/load.h"
#include "cli/message.h"
#include "cli/views/cpu_chart.h"

#include <math.h>
#include <string.h>

#define SHORTEST_PERIOD_S 0.001
#define LONGEST_PERIOD_S 1e9

enum {
    OPTION_REFRESH,
    OPTION_NAMES,
    OPTION_FORMAT,
};

static const struct option_spec options[] = {
    [OPTION_REFRESH] = {"refresh", 'r', "SECONDS", "The length of a period (default 1)",
                        .variable = NULL},
    [OPTION_NAMES] = {"names", 0, "A,B,...", "Also draw these programs, such as cc1,ld",
                      .variable = NULL},
    [OPTION_FORMAT] = {"format", 'f', "FORMAT", "text (default) or json", .variable = NULL},
    {0},
};

static void split_names(const char *list, struct pool *pool, struct cpu_request *request)
{
    const char **names = pool_alloc(pool, strlen(list) + 1, sizeof *names);

    for (char *rest = pool_copy(pool, list, strlen(list)), *name; (name = strsep(&rest, ","));)
        if (*name)
            names[request->name_count++] = name;
    request->names = names;
}

static void warn_of_idle_names(const struct cpu_share *share, struct build *build)
{
    for (size_t i = 0; i < share->request.name_count; i++) {
        const char *name = share->request.names[i];
        bool ran = false;

        for (size_t at = 0; at < share->cells.count && !ran; at++)
            ran = strcmp(share->cells.items[at].name, name) == 0;
        if (!ran)
            build_warn(build, "no program named '%s' used any CPU; --format json lists the names",
                       name);
    }
}

static bool show(const char *path, const struct cpu_request *request, bool as_json,
                 struct build *build, struct error *err)
{
    struct cpu_share share;
    struct error cause;

    if (!load_build(path, build, &path, err))
        return false;

    bool known = cpu_of_build(build, request, &share, &cause);
    if (known) {
        warn_of_idle_names(&share, build);
        (as_json ? cpu_chart_print_json : cpu_chart_print)(stdout, &share);
    }
    fflush(stdout);
    for (size_t i = 0; i < build->warnings.count; i++)
        message_print("warning: %s", build->warnings.items[i]);
    cpu_share_free(&share);
    return known || error_set(err, "cannot chart '%s': %s", path, cause.message);
}

static int run_cpu(const struct arguments *arguments, struct error *err)
{
    const char *refresh = arguments->values[OPTION_REFRESH];
    const char *names = arguments->values[OPTION_NAMES];
    const char *format = arguments->values[OPTION_FORMAT];
    bool as_json = format && strcmp(format, "json") == 0;
    double period_s = 1;
    struct build build;

    if (format && !as_json && strcmp(format, "text") != 0) {
        error_format(err, "--format must be text or json, not '%s'", format);
        return STATUS_USAGE;
    }
    if (refresh && !arguments_number("refresh", refresh, &period_s, err))
        return STATUS_USAGE;
    if (period_s < SHORTEST_PERIOD_S) {
        error_format(err, "--refresh must be at least %g seconds", SHORTEST_PERIOD_S);
        return STATUS_FAILED;
    }

    struct cpu_request request = {
        .period_ns = llround(fmin(period_s, LONGEST_PERIOD_S) * NS_PER_S),
        .all_names = as_json && !names,
    };
    build_init(&build);
    split_names(names ? names : "", &build.pool, &request);

    bool shown = show(arguments->operands[0], &request, as_json, &build, err);
    build_free(&build);
    return shown ? STATUS_OK : STATUS_FAILED;
}

const struct command command_cpu = {
    .name = "cpu",
    .operands = "[PATH]",
    .summary = "Chart the CPU share of programs, period by period",
    .details =
        "A program's share is of one core, so it can pass 100. The total is of all the cores\n"
        "that the build could use. PATH is a trace or a folder of traces; it defaults to\n"
        "proctrace.json, else the newest trace in PROCTRACE_DIR.",
    .examples = "proctrace cpu --names cc1,ld\n"
                "proctrace cpu -r 0.25 --format json build.json.gz",
    .options = options,
    .max_operands = 1,
    .run = run_cpu,
};
