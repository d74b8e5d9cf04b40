#include "shared/trace/layout.h"
#include "tests/unit/model_support.h"
#include "tests/unit/unit.h"

TEST(jobs_take_the_lowest_lane_and_children_nest)
{
    static const uint32_t expected[] = {0, 2, 3, 2, 2, 4, 1, 1, 2};
    struct layout layout;
    struct build build;

    build_init(&build);
    add_program(&build, NO_PROGRAM, 0, 100, "make");
    add_program(&build, 0, 1, 5, "sh");
    add_program(&build, 0, 2, 50, "cc");
    add_program(&build, 1, 5, 40, "gcc")->in_place = true;
    add_program(&build, 3, 6, 30, "cc1");
    add_program(&build, 3, 7, 35, "as"); /* the other half of a pipe */
    add_program(&build, 0, 40, 90, "sh");
    add_program(&build, 6, 41, 89, "make");
    add_program(&build, 7, 42, 80, "cc");
    layout_init(&layout, &build);
    CHECK_INT(layout.scheduler_lanes, 2);
    CHECK_INT(layout.job_lanes, 3);
    for (size_t i = 0; i < ARRAY_LEN(expected); i++)
        CHECK_INT(layout.lanes[i], expected[i]);
    layout_free(&layout);
    build_free(&build);
}

static void add_random_programs(struct build *build, uint64_t *seed, bool in_order)
{
    int64_t start_us = 0;

    add_program(build, NO_PROGRAM, 0, 100, "sh");
    for (uint32_t i = 1; i < 60; i++) {
        uint32_t parent = i - 1 - seeded_below(seed, MIN_OF(i, 4));
        bool in_place = seeded_below(seed, 3) == 0;

        start_us = in_order ? start_us + seeded_below(seed, 3) : (int)seeded_below(seed, 40) - 2;
        if (in_place && seeded_below(seed, 4) > 0)
            build->programs.items[parent].end_us = start_us - seeded_below(seed, 2);
        add_program(build, parent, start_us, start_us + seeded_below(seed, 14) - 1,
                    seeded_below(seed, 9) ? "sh" : "make")
            ->in_place = in_place;
    }
}

/* Two on one lane must be apart, or else the one written first must enclose the other. */
static size_t count_clashes(const struct build *build, const struct layout *layout)
{
    size_t clashes = 0;

    for (size_t i = 0; i < build->programs.count; i++) {
        for (size_t j = i + 1; j < build->programs.count; j++) {
            const struct program *a = &build->programs.items[i];
            const struct program *b = &build->programs.items[j];
            bool apart =
                layout_end_us(a) <= layout_start_us(b) || layout_end_us(b) <= layout_start_us(a);
            bool nested =
                layout_start_us(a) <= layout_start_us(b) && layout_end_us(b) <= layout_end_us(a);

            clashes += layout->lanes[i] == layout->lanes[j] && !apart && !nested;
        }
    }
    return clashes;
}

TEST(slices_on_a_lane_never_partly_overlap)
{
    uint64_t seed = 1;

    for (int round = 0; round < 4000; round++) {
        struct layout layout;
        struct build build;

        build_init(&build);
        add_random_programs(&build, &seed, round % 2 == 0);
        layout_init(&layout, &build);
        CHECK_INT(count_clashes(&build, &layout), 0);
        layout_free(&layout);
        build_free(&build);
    }
}
