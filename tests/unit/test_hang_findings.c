#include "tests/unit/findings_scene.h"

#include <signal.h>

/* make exits with 2 at 100 s. Its one step, which is returned, runs from 10 s. */
static struct program *begin_asked_at(int64_t request_s, int64_t step_end_s)
{
    begin("make");
    build.status = build.programs.items[0].status = 2;
    build.stop_request = (struct stop_request){SIGTERM, request_s * S};
    return add(10, step_end_s, "work");
}

TEST(a_build_that_fails_soon_after_a_request_to_stop_was_cancelled)
{
    begin_asked_at(70, 100)->status = 1;
    CHECK_TEXT(kinds(), "cancelled");
    CU_ASSERT(strstr(first_text, "SIGTERM at 1m10s, while work (for 1m00s) ran") != NULL);

    begin_asked_at(69, 100)->status = 1;
    CHECK_TEXT(kinds(), "failed_step");
}

TEST(a_build_that_succeeds_after_a_request_to_stop_was_not_cancelled)
{
    begin_asked_at(99, 100);
    build.status = build.programs.items[0].status = 0;
    CU_ASSERT(strstr(kinds(), "cancelled") == NULL);
}

TEST(steps_before_and_after_the_request_did_not_run_at_it)
{
    begin_asked_at(90, 90)->ending = ENDING_UNKNOWN;
    add(0, 89, "earlier");
    add(91, 100, "clean-up")->status = 1;
    CHECK_TEXT(kinds(), "cancelled");
    CU_ASSERT(strstr(first_text, "while work (for 1m20s) ran") != NULL);
}

TEST(a_build_that_died_of_the_signal_needs_no_record_of_it)
{
    begin_asked_at(0, 100)->status = 1;
    build.stop_request.signal = 0;
    build.ending = build.programs.items[0].ending = ENDING_SIGNAL;
    CHECK_TEXT(kinds(), "cancelled");
    CU_ASSERT(strstr(first_text, "Ctrl-C) at 1m40s, while work") != NULL);
}

TEST(a_stall_lasts_though_its_programs_are_seen_to_die_apart)
{
    struct program *shell = begin_asked_at(99, 100);

    shell->ending = ENDING_UNKNOWN;
    shell->user_us = 0;
    add_under(1, 11, 99, "cat")->ending = ENDING_UNKNOWN;
    CHECK_TEXT(kinds(), "cancelled stalled_step");
    CU_ASSERT_EQUAL(seconds_at_stake[1], 89);
}
