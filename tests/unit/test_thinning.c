#include "shared/session/thinning.h"
#include "tests/unit/unit.h"

enum {
    SAMPLES = 600,
    INTERVAL_US = 100000,
    PEAK = 333,
};

static void add_counter(struct build *build, const char *name, int period)
{
    struct counter *counter = build_add_counter(build, &(struct counter_kind){name, "", "", true});

    for (int i = 0; i < SAMPLES; i++)
        counter_add(counter, (int64_t)i * INTERVAL_US, i == PEAK ? 1000 : i % period);
}

TEST(thinning_keeps_peaks_and_what_findings_use)
{
    struct build build;

    build_init(&build);
    build.end_us = (int64_t)SAMPLES * INTERVAL_US;
    add_counter(&build, "memory.dirty", 7);
    add_counter(&build, "swap.in", 1);
    add_counter(&build, "cpu.idle", 7);
    add_counter(&build, "memory.available", 1);
    thinning_apply(&build, INTERVAL_US);

    const struct counter *counters = build.counters.items;
    CU_ASSERT(counters[0].points.count <= SAMPLES / 5 + 2);
    CHECK_INT(counters[1].points.count, 5);
    CHECK_INT(counters[1].points.items[1].time_us, (PEAK - 1) * INTERVAL_US);
    CHECK_INT(counters[2].points.count, SAMPLES);
    CHECK_INT(counters[3].points.count, SAMPLES);
    for (size_t i = 0; i < build.counters.count; i++)
        CHECK_INT(counter_peak(&counters[i])->time_us, PEAK * INTERVAL_US);
    build_free(&build);
}
