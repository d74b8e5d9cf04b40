#include "cli/answers/replay/replay_doubts.h"

#include "shared/base/units.h"

bool doubts_any(const struct doubts *doubts)
{
    return doubts->lacks_files || doubts->misses || doubts->held_back || doubts->gap != GAP_NONE;
}

void doubts_add(struct doubts *doubts, const struct doubts *more)
{
    doubts->lacks_files |= more->lacks_files;
    if (!doubts->held_back)
        doubts->held_back = more->held_back;
    if (!doubts->misses) {
        doubts->misses = more->misses;
        doubts->waited_for_cores = more->waited_for_cores;
        doubts->replayed_us = more->replayed_us;
        doubts->recorded_us = more->recorded_us;
    }
    if (doubts->gap == GAP_NONE) {
        doubts->gap = more->gap;
        doubts->example = more->example;
        doubts->jobs = more->jobs;
        doubts->predicted_us = more->predicted_us;
        doubts->cautious_us = more->cautious_us;
    }
}

static const char *explain_miss(const struct doubts *doubts, struct pool *pool)
{
    const char *cause = "The build ran its steps in a way that the replay does not follow. Record "
                        "it at each -j that you want to compare.";

    if (doubts->waited_for_cores)
        cause = "Its steps waited for a core for longer than its own jobs explain. Record it "
                "again while nothing else runs on its cores.";
    else if (doubts->replayed_us < doubts->recorded_us)
        cause = "Its steps waited for something that the trace does not show, such as a lock, a "
                "limit or a dependency. Record it at each -j that you want to compare.";
    return pool_printf(pool,
                       "Replayed with its own jobs and cores, the build takes %s, but it "
                       "took %s. %s",
                       units_duration(doubts->replayed_us).text,
                       units_duration(doubts->recorded_us).text, cause);
}

static const char *explain_gap(const struct doubts *doubts, struct pool *pool)
{
    static const char *const causes[] = {
        [GAP_ONE_JOB] = "The build ran one job at a time, and no file ties some of its steps to "
                        "the others, as with phony targets",
        [GAP_UNSEEN_PROGRAM] = "The files of some steps were not seen, as with static programs",
        [GAP_UNREAD_BUILD_FILES] = "The build tool's own files were not read, so what some steps "
                                   "were declared to wait for is unknown",
    };

    return pool_printf(pool,
                       "%s. One is %s. If they must keep their order, -j%u takes %s and not %s. A "
                       "recording at -j%u would settle it.",
                       causes[doubts->gap], doubts->example, doubts->jobs,
                       units_duration(doubts->cautious_us).text,
                       units_duration(doubts->predicted_us).text, doubts->jobs);
}

size_t doubts_explain(const struct doubts *doubts, struct pool *pool,
                      const char *texts[MAX_DOUBT_TEXTS])
{
    size_t count = 0;

    if (doubts->lacks_files)
        texts[count++] = "File use was not recorded, so most dependencies are unknown and "
                         "predictions for more jobs are optimistic. A recording by proctrace-run "
                         "without --no-files would settle it.";
    if (doubts->misses)
        texts[count++] = explain_miss(doubts, pool);
    if (doubts->held_back)
        texts[count++] =
            pool_printf(pool,
                        "Steps such as %s run more threads when job slots are free, which a build "
                        "at -j1 does not show. So more jobs may be faster than predicted. A "
                        "recording at -j2 or more would settle it.",
                        doubts->held_back);
    if (doubts->gap != GAP_NONE)
        texts[count++] = explain_gap(doubts, pool);
    return count;
}
