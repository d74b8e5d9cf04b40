/* Advice on compiling with GCC, Clang and the drivers that take their options. */
#include "shared/base/units.h"
#include "shared/signal_safe/chars.h"
#include "shared/tools/compile_phases.h"
#include "shared/tools/project_files.h"
#include "shared/tools/subject.h"
#include "shared/tools/work.h"

#include <string.h>

#define GCC_COMPILERS "cc1 cc1plus cc1obj cc1objplus f951"

enum {
    MOST_NAME_BYTES = 120,
    ONE_FUNCTION_SHARE = 3, /* of the back end, one part in so many */
};

static bool only_lists_headers(const struct work *work)
{
    return tool_has_argument(&work->call, "-M -MM") ||
           tool_has_argument(&work->driver_call, "-M -MM");
}

static bool precompiles_header(const struct work *work)
{
    return subject_named_sources(work->call).are_headers ||
           tool_has_argument(&work->driver_call,
                             "c-header c++-header -xc-header -xc++-header -emit-pch") ||
           work_find_argument(work, "--output-pch");
}

static const char *ask_for_phases(const struct work *work)
{
    const char *split = "Split this source file, or trim what it includes";
    bool is_clang = !words_listed(work->call.name, GCC_COMPILERS);

    if (!is_clang && work->build->profile.cpu_period_ns > 0)
        return pool_printf(work->pool, "%s.", split);
    return pool_printf(work->pool, "%s. To see where its time goes, record with %s.", split,
                       is_clang ? "--compiler-traces" : "--cpu-profile");
}

/* ", most of all in NAME (1.2s)", if its time trace says. */
static const char *name_longest(const struct work *work, enum timing_kind kind)
{
    const struct timing *longest = timing_find_longest(work->program, kind);
    struct buffer name = {0};

    if (!longest)
        return "";

    const char *shown =
        kind == TIMING_HEADER ? project_file_shown(work->build, longest->name) : longest->name;
    buffer_append(&name, shown, strnlen(shown, MOST_NAME_BYTES));

    const char *text = pool_printf(work->pool, ", most of all in %s (%s)", buffer_text(&name),
                                   units_duration(timing_cpu_us(work->program, longest)).text);
    buffer_free(&name);
    return text;
}

static const char *advise_on_backend(const struct work *work, struct compile_phases phases,
                                     const char *share)
{
    const struct timing *function = timing_find_longest(work->program, TIMING_FUNCTION);
    const char *level = work_find_option(work, "-O");
    bool optimises = level && strcmp(level, "-O0") != 0;

    if (optimises && function &&
        timing_cpu_us(work->program, function) > phases.backend_us / ONE_FUNCTION_SHARE)
        return pool_printf(work->pool,
                           "%s of it went to optimising and making code%s. Split that function, or "
                           "lower its optimisation with __attribute__((optnone)).",
                           share, name_longest(work, TIMING_FUNCTION));
    return pool_printf(work->pool, "%s of it went to %smaking code. Split this source file%s.",
                       share, optimises ? "optimising and " : "",
                       optimises && strcmp(level, "-O1") != 0 ? ", or compile it with -O1" : "");
}

static const char *advise_on_source(const struct work *work)
{
    struct compile_phases phases = work->program->timings
                                       ? compile_phases_timed(work->program)
                                       : compile_phases_sampled(work->build, work->program);
    int64_t whole_us = phases.frontend_us + phases.backend_us;
    int64_t parsing_us =
        work->program->timings ? phases.headers_us : phases.frontend_us - phases.templates_us;

    if (whole_us == 0)
        return ask_for_phases(work);
    if (phases.backend_us >= phases.frontend_us)
        return advise_on_backend(work, phases, units_share(phases.backend_us, whole_us).text);
    if (phases.templates_us > parsing_us)
        return pool_printf(work->pool,
                           "%s of it went to instantiating templates%s. Use fewer instances, or "
                           "declare them `extern template` and instantiate them once.",
                           units_share(phases.templates_us, whole_us).text,
                           name_longest(work, TIMING_FAMILY));
    if (parsing_us < phases.frontend_us / 2)
        return pool_printf(work->pool, "%s of it went to parsing the source itself. Split it.",
                           units_share(phases.frontend_us - parsing_us, whole_us).text);
    return pool_printf(work->pool, "%s of it went to parsing%s. Trim what it includes%s.",
                       units_share(parsing_us, whole_us).text, name_longest(work, TIMING_HEADER),
                       work->program->timings ? "" : ", or split it if it is long");
}

static const char *advise_on_time(const struct work *work)
{
    if (only_lists_headers(work))
        return "It only lists the headers that sources include. Pass -MMD to each compile instead, "
               "which writes the same lists on the way.";
    if (subject_named_sources(work->driver_call).count > 1)
        return "One command takes its sources in turn. Give each source a step of its own, so that "
               "they can run side by side.";
    if (precompiles_header(work))
        return "It precompiles a header, and each compile that uses the header waits for it.";
    if (tool_has_argument(&work->call, "-E"))
        return NULL;
    return advise_on_source(work);
}

static const char *advise_on_memory(const struct work *work)
{
    if (precompiles_header(work) || only_lists_headers(work))
        return NULL;
    if (tool_has_argument(&work->call, "-g -g2 -g3 -ggdb -ggdb3") &&
        !tool_has_argument(&work->call, "-g0 -g1"))
        return "Split this source file, or compile it with -g1.";
    return "Split this source file.";
}

const char *advise_on_compile(const struct work *work, enum advice_goal goal)
{
    /* A driver that was given only objects has nothing to split. */
    if (!words_listed(work->call.name, GCC_COMPILERS) &&
        !subject_source_path(work->build, work->program))
        return NULL;
    return goal == ADVICE_FASTER ? advise_on_time(work) : advise_on_memory(work);
}
