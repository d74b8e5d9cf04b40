#include "shared/session/thinning.h"

#include "shared/model/counter_names.h"
#include "shared/signal_safe/chars.h"

/* A shorter build's counters are small enough as they are. */
#define SHORTEST_THINNED_US (5 * US_PER_S)
/* Answers take the times of the samples from these. */
#define WHOLE                                                                               \
    "build.*," COUNTER_CPU_USER "," COUNTER_MEMORY_AVAILABLE "," COUNTER_CGROUP_MEMORY_USED \
    "," COUNTER_CGROUP_MEMORY_UNRECLAIMABLE
/* These are only looked at. */
#define COARSE                                                                                    \
    "memory.free,memory.cache,memory.buffers,memory.dirty,memory.writeback,system.*,processes.*," \
    "network.*,block.*,fds.*,pressure.cpu.*,pressure.*.full.*,*.avg10"

enum {
    SAMPLES_PER_BUCKET = 10,
};

/* The ends of a run stay, as a rate holds before its sample and a level after it. */
static void drop_repeats(struct counter *counter)
{
    struct counter_point *points = counter->points.items;
    size_t kept = 0;

    for (size_t i = 0; i < counter->points.count; i++) {
        kept -= kept >= 2 && points[kept - 2].value == points[i].value &&
                points[kept - 1].value == points[i].value;
        points[kept++] = points[i];
    }
    counter->points.count = kept;
}

void thinning_apply(struct build *build, int64_t interval_us)
{
    for (size_t i = 0; build->end_us >= SHORTEST_THINNED_US && i < build->counters.count; i++) {
        struct counter *counter = &build->counters.items[i];

        if (chars_match_globs(COARSE, counter->kind.name))
            counter_keep_extremes(counter, SAMPLES_PER_BUCKET * interval_us);
        if (!chars_match_globs(WHOLE, counter->kind.name))
            drop_repeats(counter);
    }
}
