#include "shared/session/finish.h"

#include "shared/assembly/assemble.h"
#include "shared/base/clock.h"
#include "shared/base/path.h"
#include "shared/base/timespec.h"
#include "shared/journal/lock.h"
#include "shared/secrets/secrets.h"
#include "shared/session/completion.h"
#include "shared/session/folder.h"
#include "shared/session/output.h"
#include "shared/session/pruning.h"
#include "shared/session/session.h"
#include "shared/session/thinning.h"
#include "shared/time_traces/folding.h"
#include "shared/tools/lone_root.h"
#include "shared/trace/start_time.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The summary is written last, so the cost of writing can be part of it. */
struct cost_meter {
    struct build *build;
    int64_t counted_ns;
    const struct progress *progress;
};

static void count_cost(struct cost_meter *meter)
{
    int64_t now_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);

    meter->build->overhead_cpu_us += (now_ns - meter->counted_ns) / NS_PER_US;
    meter->counted_ns = now_ns;
}

static void on_progress(void *context, const char *stage, size_t done, size_t total)
{
    struct cost_meter *meter = context;

    count_cost(meter);
    if (meter->progress)
        meter->progress->report(meter->progress->context, stage, done, total);
}

static bool write_beside_journal(const struct finish_request *request, const struct build *build,
                                 const struct progress *progress, struct buffer *trace_path,
                                 struct error *err)
{
    size_t length = strlen(request->journal);

    if (path_has_suffix(request->journal, JOURNAL_SUFFIX))
        length -= strlen(JOURNAL_SUFFIX);

    char *path = mem_printf("%.*s.json", (int)length, request->journal);
    bool written = output_write(build, path, PLACE_AUTOMATIC, progress, trace_path, err);
    free(path);
    return written;
}

bool finish_output_is_taken(const char *path, int64_t start_time_ns, bool was_placed)
{
    struct stat info;

    if (stat(path, &info) != 0 || !S_ISREG(info.st_mode))
        return false;
    return trace_start_time_ns(path) > start_time_ns ||
           (!was_placed && timespec_ns(info.st_mtim) > start_time_ns);
}

static bool write_somewhere(const struct finish_request *request, const struct journal_facts *facts,
                            struct build *build, const struct progress *progress,
                            struct buffer *trace_path, struct error *err)
{
    const char *wanted = facts->placed ? facts->placed : facts->output;
    enum placement placement = facts->placed ? PLACE_REPLACE : facts->placement;

    if (wanted && request->occasion != FINISH_ELSEWHERE) {
        if ((request->occasion == FINISH_BESIDE_BUILD && !facts->placed) ||
            (request->occasion != FINISH_AT_END &&
             finish_output_is_taken(wanted, build->start_time_ns, facts->placed)))
            placement = PLACE_NUMBERED;
        if (output_write(build, wanted, placement, progress, trace_path, err))
            return true;
        build_warn(build, "%s", err->message);
        secrets_mask_warnings(build, request->environment);
    }
    return write_beside_journal(request, build, progress, trace_path, err);
}

/* Being empty tells others who have it open that it is finished. */
static void retire(const struct finish_request *request, const struct journal_facts *facts)
{
    folding_remove_files(request->journal);
    unlink(request->journal);
    if (ftruncate(request->fd, 0) != 0 || (facts->keep.count <= 0 && facts->keep.bytes <= 0) ||
        facts->output || request->occasion == FINISH_ELSEWHERE)
        return;

    char *folder =
        mem_printf("%.*s", (int)(path_base(request->journal) - request->journal), request->journal);
    pruning_run(folder, facts->keep);
    free(folder);
}

static enum finish_outcome finish_locked(const struct finish_request *request, struct build *build,
                                         struct buffer *trace_path, struct error *err)
{
    struct cost_meter meter = {build, clock_ns(CLOCK_THREAD_CPUTIME_ID), request->progress};
    struct progress metered = {on_progress, &meter};
    struct journal_facts facts;
    struct stat info;

    if (fstat(request->fd, &info) == 0 && info.st_size == 0 && info.st_nlink == 0)
        return FINISH_NOTHING;
    if (!assemble_build(request->fd, request->journal, request->progress, build, &facts, err))
        return FINISH_FAILED;

    bool wanted = facts.placement != PLACE_AUTOMATIC || facts.process_count > 1 || facts.damaged ||
                  lone_root_did_work(build);
    if (wanted) {
        completion_apply(
            &(struct completion){request->journal, request->fd, request->environment, true}, &facts,
            build);
        thinning_apply(build, facts.interval_us);
        count_cost(&meter);
        if (!write_somewhere(request, &facts, build, &metered, trace_path, err))
            return FINISH_FAILED;
    }
    if (!request->keep_journal)
        retire(request, &facts);
    else if (wanted)
        session_note(request->fd, RECORD_PLACED, trace_path->data);
    return wanted ? FINISH_WRITTEN : FINISH_NOTHING;
}

void finish_trace(const struct finish_request *request, struct finish_result *result)
{
    *result = (struct finish_result){0};
    build_init(&result->build);
    journal_lock(request->fd, LOCK_OF_FINISHER, true);
    result->outcome = finish_locked(request, &result->build, &result->trace_path, &result->err);
    journal_unlock(request->fd, LOCK_OF_FINISHER);
}

void finish_result_free(struct finish_result *result)
{
    build_free(&result->build);
    buffer_free(&result->trace_path);
}
