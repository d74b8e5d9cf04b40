#include "cli/answers/history/shifts.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <stdlib.h>

enum {
    BUILDS = 30,
    SERIES = 2000,
};

static unsigned short seed[3];

static double noise(void)
{
    return 0.1 * sqrt(-2 * log(1 - erand48(seed))) * cos(2 * M_PI * erand48(seed));
}

/* A series with 10% noise, whose level is `factor` times higher from `first` to before `end`. */
static struct shifts search(size_t first, size_t end, double factor)
{
    struct shift_test test = {.series_count = 4, .least_shift = log(1.15)};
    struct shifts shifts = {0};
    double values[BUILDS];

    for (size_t i = 0; i < BUILDS; i++)
        values[i] = log((1 + noise()) * (i >= first && i < end ? factor : 1));
    shifts_find(&shifts, values, BUILDS, &test);
    return shifts;
}

static int count_alarms(size_t slow_builds)
{
    int alarms = 0;

    for (size_t i = 0; i < SERIES; i++) {
        struct shifts shifts = search(i % BUILDS, i % BUILDS + slow_builds, 4);

        alarms += shifts.count > 0;
        free(shifts.items);
    }
    return alarms;
}

TEST(noise_and_slow_nights_are_rarely_a_shift)
{
    seed[0] = 1;
    CU_ASSERT(count_alarms(0) < SERIES / 20);
    CU_ASSERT(count_alarms(1) < SERIES / 20);
    CU_ASSERT(count_alarms(2) < SERIES / 20);
}

TEST(a_level_that_comes_and_goes_is_two_shifts)
{
    seed[0] = 2;

    struct shifts shifts = search(10, 20, 4);
    CU_ASSERT(shifts.count == 2 && shifts.items[0] == 10 && shifts.items[1] == 20);
    free(shifts.items);
}

TEST(a_change_that_was_undone_is_nearly_always_found)
{
    int found = 0;

    seed[0] = 3;
    for (size_t i = 0; i < SERIES; i++) {
        size_t first = 8 + i % 5, end = first + 4 + i % 7;
        struct shifts shifts = search(first, end, 2);

        found += shifts.count == 2 && shifts.items[0] == first && shifts.items[1] == end;
        free(shifts.items);
    }
    CU_ASSERT(found > SERIES * 9 / 10);
}
