#include "shared/model/counter.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

TEST(a_long_counter_is_bounded_and_keeps_its_peaks)
{
    enum {
        SAMPLES = 108000,
        SPIKE_EVERY = 997,
        STEP_US = 100000
    };
    struct counter counter = {0};

    for (int64_t i = 0; i < SAMPLES; i++) {
        counter_add(&counter, i * STEP_US, (double)(i % SPIKE_EVERY == 0 ? 100 + i : i % 7));
        CU_ASSERT(i < 2000 ? counter.points.count == (size_t)i + 1 : counter.points.count <= 2048);
    }
    for (int64_t i = 0; i < SAMPLES; i += SPIKE_EVERY)
        CHECK_INT(counter_at(&counter, i * STEP_US, -1), 100 + i);
    CHECK_INT(counter_peak(&counter)->value, 100 + SAMPLES / SPIKE_EVERY * SPIKE_EVERY);
    CHECK_INT(counter_at(&counter, -1, -1), -1);
    CHECK_INT(counter_at(&counter, INT64_MAX, -1), (SAMPLES - 1) % 7);
    free(counter.points.items);
}

TEST(a_missing_counter_has_no_values)
{
    CU_ASSERT_PTR_NULL(counter_peak(NULL));
    CHECK_INT(counter_at(NULL, 0, 7), 7);
}
