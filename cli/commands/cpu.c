/* proctrace cpu: CPU share for each program in each period. */
#include "cli/lttng/cpu.h"
#include "cli/answers/cpu/cpu_of_build.h"
#include "cli/arguments.h"
#include "cli/input/load.h"
#include "cli/lttng/input.h"
#include "cli/output/destination.h"
#include "cli/output/overwrite.h"
#include "cli/render/cpu_chart.h"
#include "cli/support/message.h"
#include "shared/base/path.h"

#include <math.h>
#include <string.h>

#define SHORTEST_PERIOD_S 0.001
#define LONGEST_PERIOD_S 1e9
#define KERNEL_NAME_LENGTH 15

enum {
    OPTION_REFRESH,
    OPTION_NAMES,
    OPTION_FORMAT,
    OPTION_OUTPUT,
};

static const struct option_spec options[] = {
    [OPTION_REFRESH] = {"refresh", 'r', "SECONDS",
                        .help = "The length of a period, which is one row of a chart (default 1)"},
    [OPTION_NAMES] = {"names", 0, "A,B,...", .help = "Also chart these programs, such as cc1,ld"},
    [OPTION_FORMAT] = OPTION_SPEC_TEXT_OR_JSON,
    [OPTION_OUTPUT] = OPTION_SPEC_OUTPUT,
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

static void warn_of_idle_names(const struct cpu_share *share, bool are_names_cut)
{
    for (size_t i = 0; i < share->request.name_count; i++) {
        const char *name = share->request.names[i];
        bool ran = false;

        for (size_t at = 0; at < share->cells.count && !ran; at++)
            ran = strcmp(share->cells.items[at].name, name) == 0;
        if (!ran)
            message_print("warning: no program named '%s' used any CPU; %s", name,
                          are_names_cut && strlen(name) > KERNEL_NAME_LENGTH
                              ? "the kernel cuts names to 15 bytes"
                              : "--format json lists the names");
    }
}

static bool print_share(const struct destination *destination, struct cpu_share *share,
                        bool are_names_cut, struct error *err)
{
    struct file_writer *out = destination_open_writer(destination, err);

    if (!out)
        return false;
    (destination->format == FORMAT_JSON ? cpu_chart_print_json : cpu_chart_print)(out, share);

    bool written = file_writer_close(out, err);
    warn_of_idle_names(share, are_names_cut);
    return written;
}

static bool load(const char **path, struct build *build, struct error *err)
{
    struct error cause;

    return load_build(*path, build, path, &cause) ||
           error_set(err, "%s%s", cause.message,
                     *path && path_is_folder(*path) ? ", and no CTF metadata" : "");
}

static bool show_build(const char *path, const struct cpu_request *request,
                       const struct destination *destination, struct error *err)
{
    struct cpu_share share = {0};
    struct build build;
    struct error cause;

    build_init(&build);

    bool done = load(&path, &build, err) && overwrite_check(destination->path, path, err) &&
                (cpu_of_build(&build, request, &share, &cause) ||
                 error_set(err, "cannot chart '%s': %s", path, cause.message));
    done = done && print_share(destination, &share, false, err);
    message_print_warnings(&build);
    cpu_share_free(&share);
    build_free(&build);
    return done;
}

static bool show_kernel_trace(const char *path, const struct cpu_request *request,
                              const struct destination *destination, struct error *err)
{
    struct cpu_share share = {0};
    struct kernel_cpu analysis = {.share = &share, .request = request};
    struct kernel_sink sink = {kernel_cpu_handle, &analysis, .switches_only = true};
    struct kernel_input_facts facts;
    struct error cause, warning;

    if (!overwrite_check(destination->path, path, err))
        return false;

    bool was_read = kernel_read(path, &sink, &facts, err);
    bool known = kernel_cpu_finish(&analysis, &cause);
    share.is_time_of_day = !facts.has_dates;
    if (was_read && !known)
        error_format(err, "cannot chart '%s': %s", path, cause.message);

    bool done = was_read && known && print_share(destination, &share, true, err);
    if (was_read && kernel_input_warning(&facts, &warning))
        message_print("warning: %s", warning.message);
    cpu_share_free(&share);
    return done;
}

static int run_cpu(const struct arguments *arguments, struct error *err)
{
    const char *refresh = arguments->values[OPTION_REFRESH];
    const char *names = arguments->values[OPTION_NAMES];
    struct destination destination;
    const char *path = arguments->operands[0];
    double period_s = 1;
    struct pool pool = {0};

    if (!destination_choose(&destination, TEXT_OR_JSON, arguments->values[OPTION_FORMAT],
                            arguments->values[OPTION_OUTPUT], err))
        return STATUS_USAGE;
    if (refresh && !arguments_number("refresh", refresh, &period_s, err))
        return STATUS_USAGE;
    if (period_s < SHORTEST_PERIOD_S) {
        error_format(err, "--refresh must be at least %g seconds", SHORTEST_PERIOD_S);
        return STATUS_FAILED;
    }

    struct cpu_request request = {
        .period_ns = llround(fmin(period_s, LONGEST_PERIOD_S) * NS_PER_S),
        .all_names = destination.format == FORMAT_JSON && !names,
    };
    split_names(names ? names : "", &pool, &request);

    bool shown = path && kernel_recognizes(path)
                     ? show_kernel_trace(path, &request, &destination, err)
                     : show_build(path, &request, &destination, err);
    pool_free(&pool);
    return shown ? STATUS_OK : STATUS_FAILED;
}

const struct command command_cpu = {
    .name = "cpu",
    .operands = "[TRACE]",
    .summary = "Chart the CPU share of programs, period by period",
    .details = "It charts the total, as a percentage of all the cores that the build could use. A "
               "program's share is of one core, so it can pass 100.\n\n" HELP_ON_TRACE
               " It may also be an LTTng kernel trace: a CTF folder, or the text of babeltrace.",
    .examples = "proctrace cpu --names cc1,ld\n"
                "proctrace cpu -r 0.25 --format json build.json.gz\n"
                "proctrace cpu ~/lttng-traces/build",
    .options = options,
    .max_operands = 1,
    .run = run_cpu,
};
