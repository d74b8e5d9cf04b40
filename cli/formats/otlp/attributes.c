#include "cli/formats/otlp/attributes.h"

#include "cli/answers/findings/findings.h"
#include "cli/answers/totals.h"
#include "shared/base/path.h"
#include "shared/tools/naming.h"

#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define SPAN_TYPE "proctrace.span.type"

static const char *architecture_of(const struct host *host)
{
    static const struct {
        const char *uname, *convention;
    } names[] = {
        {"x86_64", "amd64"}, {"aarch64", "arm64"}, {"i?86", "x86"},
        {"armv*", "arm32"},  {"ppc64*", "ppc64"},  {"ppc", "ppc32"},
    };

    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        if (fnmatch(names[i].uname, host->architecture, 0) == 0)
            return names[i].convention;
    return host->architecture;
}

void otlp_describe_resource(struct otlp_span *span, const struct exported_invocation *invocation,
                            const char *service)
{
    const char *repository = build_find_metadata(invocation->own, "repository");

    otlp_put_text(span, "service.name", service);
    otlp_put_text(span, "host.name", invocation->own->host.name);
    otlp_put_text(span, "host.arch", architecture_of(&invocation->own->host));
    otlp_put_text(span, "os.type", "linux");
    otlp_put_text(span, "os.version", invocation->own->host.kernel);
    /* The convention leaves out the owner. */
    otlp_put_text(span, "vcs.repository.name", repository ? path_base(repository) : NULL);
    otlp_put_text(span, "vcs.ref.head.revision", build_find_metadata(invocation->own, "commit"));
    otlp_put_text(span, "vcs.ref.head.name", build_find_metadata(invocation->own, "branch"));
    otlp_put_text(span, "cicd.pipeline.task.name", build_find_metadata(invocation->own, "job"));
}

static void put_ending(struct otlp_span *span, enum ending ending, int status)
{
    otlp_put_text(span, "proctrace.ending", ending_word(ending));
    if (ending == ENDING_SIGNAL) {
        otlp_put_integer(span, "proctrace.signal", status);
        snprintf(span->error, sizeof span->error, "killed by signal %d", status);
    } else if (ending == ENDING_EXIT) {
        otlp_put_integer(span, "process.exit.code", status);
        if (status != 0)
            snprintf(span->error, sizeof span->error, "exit code %d", status);
    }
    if (*span->error)
        otlp_put_text(span, "error.type", ending_word(ending));
}

static void put_command(struct otlp_span *span, const struct program *program)
{
    otlp_put_integer(span, "process.pid", program->pid > 0 ? program->pid : UNMEASURED);
    otlp_put_text(span, "process.working_directory", program->cwd);
    otlp_put_arguments(span, "process.command_args", program);
}

static void put_outcome(struct otlp_span *span, const struct exported_invocation *invocation)
{
    put_ending(span, invocation->own->ending, invocation->own->status);
    if (!invocation->own->complete && !*span->error) {
        snprintf(span->error, sizeof span->error, "the end of the build was not seen");
        otlp_put_text(span, "error.type", "incomplete");
    }
    otlp_put_flag(span, "proctrace.complete", invocation->own->complete);
    otlp_put_millionths(span, "proctrace.cpu_s", invocation->cpu_us);
    otlp_put_integer(span, "proctrace.steps", (int64_t)invocation->step_count);
    if (invocation->own->host.cores > 0)
        otlp_put_millionths(span, "proctrace.cores", llround(invocation->own->host.cores * 1e6));
}

static void put_origin(struct otlp_span *span, const struct build *build,
                       const struct exported_invocation *invocation, struct pool *pool)
{
    span->name =
        invocation->root == NO_PROGRAM ? "build" : naming_root(build, invocation->root)->name;
    if (invocation->root != NO_PROGRAM)
        put_command(span, &build->programs.items[invocation->root]);
    for (size_t i = 0; i < invocation->own->metadata.count; i++)
        otlp_put_text(
            span,
            pool_printf(pool, "proctrace.metadata.%s", invocation->own->metadata.items[i].key),
            invocation->own->metadata.items[i].value);
}

static void put_events(struct otlp_span *span, const struct exported_build *exported,
                       const struct findings *findings, struct pool *pool)
{
    for (size_t i = 0; i < findings->list.count; i++) {
        const struct finding *finding = &findings->list.items[i];
        const struct step *step =
            finding->step == NO_STEP ? NULL : &exported->graph.steps.items[finding->step];
        int64_t time_us =
            step ? step->start_us : exported->invocations[finding->invocation].start_us;

        otlp_start_event(span, "proctrace.finding", span->start_us + time_us);
        otlp_put_text(span, "proctrace.kind", finding->kind);
        otlp_put_text(span, "proctrace.message", pool_intern(pool, finding->message));
        otlp_put_text(span, "proctrace.advice", pool_intern(pool, finding->advice));
        otlp_put_millionths(span, "proctrace.saving_s", finding->saving_us);
        otlp_put_integer(span, "proctrace.id", step ? (int64_t)step->first + 1 : UNMEASURED);
    }
    for (size_t i = 0; i < exported->build->warnings.count; i++) {
        otlp_start_event(span, "proctrace.warning", span->end_us);
        otlp_put_text(span, "proctrace.message", exported->build->warnings.items[i]);
    }
}

void otlp_describe_build(struct otlp_span *span, const struct exported_build *exported,
                         struct pool *pool)
{
    struct totals totals = totals_of(exported->build);
    struct findings findings = {0};

    findings_find(&exported->graph, &findings);
    otlp_put_text(span, SPAN_TYPE, "build");
    put_outcome(span, &exported->overall);
    if (exported->overall.cpu_us >= 0)
        otlp_put_millionths(span, "proctrace.parallelism", llround(totals.parallelism * 1e6));
    otlp_put_integer(span, "proctrace.peak_memory_bytes", totals.peak_memory_bytes);
    if (exported->graph.path.count > 0)
        otlp_put_millionths(span, "proctrace.critical_path_s", exported->graph.path.length_us);
    otlp_put_integer(span, "proctrace.findings", (int64_t)findings.list.count);
    if (exported->invocation_count == 1) {
        put_origin(span, exported->build, &exported->invocations[0], pool);
    } else {
        otlp_put_integer(span, "proctrace.invocations", (int64_t)exported->invocation_count);
        put_origin(span, exported->build, &exported->overall, pool);
    }
    put_events(span, exported, &findings, pool);
    findings_free(&findings);
}

void otlp_describe_invocation(struct otlp_span *span, const struct build *build,
                              const struct exported_invocation *invocation, struct pool *pool)
{
    otlp_put_text(span, SPAN_TYPE, "invocation");
    put_outcome(span, invocation);
    put_origin(span, build, invocation, pool);
}

void otlp_describe_step(struct otlp_span *span, const struct exported_build *exported,
                        uint32_t index)
{
    const struct step *step = &exported->graph.steps.items[index];
    const struct exported_step *entry = &exported->steps[index];

    span->name = step->name;
    otlp_put_text(span, SPAN_TYPE, "step");
    otlp_put_integer(span, "proctrace.id", (int64_t)step->first + 1);
    otlp_put_text(span, "proctrace.key", exported->graph.keys.keys[index]);
    otlp_put_text(span, "proctrace.own_key", entry->own_key);
    otlp_put_text(
        span, "proctrace.build_id",
        exported->invocations[exported->build->programs.items[step->first].invocation].shown_id);
    otlp_put_text(span, "proctrace.program", entry->tool);
    put_ending(span, step->ending, step->status);
    otlp_put_millionths(span, "proctrace.cpu_s", entry->cpu_us);
    otlp_put_millionths(span, "proctrace.weighted_s", step->weighted_us);
    otlp_put_integer(span, "proctrace.max_rss_bytes", step->max_rss_bytes);
    otlp_put_flag(span, "proctrace.critical_path", entry->gain_us >= 0);
    otlp_put_millionths(span, "proctrace.gain_s", entry->gain_us);
    put_command(span, &exported->build->programs.items[step->first]);
}

/* The times come first, and are in seconds: "user_us" is "proctrace.user_s". */
static void put_measures(struct otlp_span *span, const struct program *program, struct pool *pool)
{
    char key[128];

    FOR_EACH_MEASURE (measure) {
        if (measure->unit != MEASURE_IN_US)
            continue;
        snprintf(key, sizeof key, "proctrace.%.*s_s", (int)(strlen(measure->key) - strlen("_us")),
                 measure->key);
        otlp_put_millionths(span, pool_intern(pool, key), measure_get(measure, program));
    }
    FOR_EACH_MEASURE (measure) {
        if (measure->unit == MEASURE_IN_US)
            continue;
        snprintf(key, sizeof key, "proctrace.%s", measure->key);
        otlp_put_integer(span, pool_intern(pool, key), measure_get(measure, program));
    }
}

void otlp_describe_process(struct otlp_span *span, const struct build *build, uint32_t index,
                           struct pool *pool)
{
    const struct program *program = &build->programs.items[index];

    span->name = program->name;
    otlp_put_text(span, SPAN_TYPE, "process");
    otlp_put_integer(span, "proctrace.id", (int64_t)index + 1);
    if (program->parent != NO_PROGRAM)
        otlp_put_integer(span, "proctrace.parent", (int64_t)program->parent + 1);
    put_ending(span, program->ending, program->status);
    put_measures(span, program, pool);
    if (program->forked)
        otlp_put_flag(span, "proctrace.forked", true);
    otlp_put_text(span, "process.executable.path", program->exe);
    put_command(span, program);
}
