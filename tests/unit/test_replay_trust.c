/* When a replay is doubted, and which one is then named the best. */
#include "tests/unit/replay_scene.h"

TEST(a_replay_that_misses_the_recording_is_doubted)
{
    struct scene scene;

    twelve_steps(&scene, "ninja -j4", 0);

    struct doubts doubts = doubts_at(&scene, 4);
    CHECK_INT(doubts.misses, true);
    CHECK_INT(doubts.waited_for_cores, false);
    CHECK_INT(doubts.replayed_us, 30 * S);
    end(&scene);

    for (int64_t wait_s = 9; wait_s <= 11; wait_s += 2) {
        begin(&scene, "make -j2", 100);
        add(&scene, 0, 0, 100, 100 - wait_s)->cpu_wait_us = wait_s * S;
        prepare(&scene);
        CHECK_INT(doubts_at(&scene, 2).misses, wait_s > 10);
        CHECK_INT(doubts_at(&scene, 2).waited_for_cores, wait_s > 10);
        end(&scene);
    }
}

TEST(steps_at_one_job_are_trusted_only_if_files_or_the_tool_tie_them)
{
    static const char *const paths[] = {"/0", "/1", "/2", "/3"};
    static const struct {
        bool writes, is_read;
        enum seen seen;
        enum graph_state state;
        enum gap gap;
    } cases[] = {
        {false, false, SEEN_PROBE, GRAPH_NOT_READ, GAP_ONE_JOB},
        {true, false, SEEN_PROBE, GRAPH_NOT_READ, GAP_ONE_JOB},
        {true, true, SEEN_PROBE, GRAPH_NOT_READ, GAP_NONE},
        {true, true, SEEN_PARENT, GRAPH_NOT_READ, GAP_UNSEEN_PROGRAM},
        {true, true, SEEN_PROBE, GRAPH_TOO_COSTLY, GAP_UNREAD_BUILD_FILES},
        {false, false, SEEN_PARENT, GRAPH_DECLARED, GAP_NONE},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct scene scene;

        begin(&scene, "make -j1", 41);
        for (int64_t k = 0; k < 4; k++) {
            struct program *step = add(&scene, 0, 10 * k, 10 * k + 10, 0);

            step->seen = (uint8_t)cases[i].seen;
            add_access(&scene.build, step, ACCESS_WRITE, cases[i].writes ? paths[k] : NULL);
        }

        struct program *last = add(&scene, 0, 40, 41, 0);
        for (size_t k = 0; cases[i].is_read && k < 4; k++)
            add_access(&scene.build, last, ACCESS_READ, paths[k]);
        declare(&scene, 0, 1, JOBS_FROM_OPTION, cases[i].state);
        prepare(&scene);
        CHECK_INT(doubts_at(&scene, 8).gap, cases[i].gap);
        CHECK_INT(is_reliable_at(&scene, 8), cases[i].gap == GAP_NONE);
        CHECK_INT(is_reliable_at(&scene, 1), true);
        end(&scene);
    }
}

TEST(the_best_is_the_fewest_jobs_that_are_fastest_within_the_budget)
{
    static const struct {
        double cores;
        int64_t budget_mib;
        uint32_t best;
    } cases[] = {{64, 350, 3},   {64, 599, 4}, {64, 600, 6},
                 {64, 9999, 12}, {2, 9999, 2}, {2, 99, 0}};
    struct scene scene;

    twelve_steps(&scene, "make", 10);
    declare(&scene, 0, 1, JOBS_BY_DEFAULT, GRAPH_DECLARED);
    prepare_again(&scene);
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct sweep_request request = {
            .cores = &cases[i].cores, .core_count = 1, .budget_bytes = cases[i].budget_mib * MIB};
        struct sweep sweep;

        sweep_make(scene.replay, &request, &sweep);
        CHECK_INT(sweep.best.jobs, cases[i].best);
        sweep_free(&sweep);
    }
    end(&scene);
}

TEST(several_core_counts_get_a_row_each)
{
    for (int is_declared = 0; is_declared < 2; is_declared++) {
        struct sweep_request request = {
            .cores = (const double[]){2, 12, 24}, .core_count = 3, .budget_bytes = UNMEASURED};
        struct scene scene;
        struct sweep sweep;

        twelve_steps(&scene, "make", 10);
        declare(&scene, 0, 1, JOBS_BY_DEFAULT, is_declared ? GRAPH_DECLARED : GRAPH_NOT_READ);
        prepare_again(&scene);
        sweep_make(scene.replay, &request, &sweep);
        CU_ASSERT_EQUAL_FATAL(sweep.predictions.count, 3);
        CHECK_INT(sweep.predictions.items[0].wall_us, 60 * S);
        CHECK_INT(sweep.predictions.items[2].wall_us, 10 * S);
        CHECK_INT(sweep.predictions.items[2].jobs, is_declared ? 12 : 24);
        CHECK_INT((int64_t)sweep.best.cores, is_declared ? 12 : 0);
        sweep_free(&sweep);
        end(&scene);
    }
}
