#include "cli/answers/holders.h"
#include "tests/unit/findings_scene.h"

#include <signal.h>

/* A count that rises by one at that time, if it is in the build. */
static void count_rises(const char *name, int64_t at_s)
{
    struct counter *counter = build_add_counter(&build, &(struct counter_kind){name, "", "", true});

    for (int64_t s = 0; s <= 100; s++)
        counter_add(counter, s * S, s >= at_s ? 8 : 7);
}

/* The step dies at 50 s. The machine counts an out-of-memory kill at `counted_s`. */
static void begin_killed(int signal, int64_t counted_s)
{
    begin("make -j2");

    struct program *victim = add(0, 50, NULL);
    victim->ending = ENDING_SIGNAL;
    victim->status = (uint8_t)signal;
    build.ending = signal == SIGINT ? ENDING_SIGNAL : ENDING_EXIT;
    build.status = 2; /* the number of SIGINT, and how make exits after a failure */
    build.programs.items[0].ending = (uint8_t)build.ending;
    build.programs.items[0].status = (uint8_t)build.status;
    count_rises(COUNTER_MEMORY_OOM_KILLS, counted_s);
}

static const char *killed_by(int signal, int64_t counted_s)
{
    begin_killed(signal, counted_s);
    return kinds();
}

TEST(oom_kill_needs_sigkill_as_the_count_rises)
{
    CHECK_TEXT(killed_by(SIGKILL, 50), "oom_kill");
    CHECK_TEXT(killed_by(SIGKILL, 999), "failed_step");
    CHECK_TEXT(killed_by(SIGKILL, 40), "failed_step");
    CHECK_TEXT(killed_by(SIGKILL, 60), "failed_step");
    CHECK_TEXT(killed_by(SIGSEGV, 50), "failed_step");
    CHECK_TEXT(killed_by(SIGINT, 50), "cancelled");
}

TEST(kills_that_the_cgroup_counted_before_the_build_explain_nothing)
{
    const struct counter_kind kills = {COUNTER_CGROUP_MEMORY_OOM_KILLS, "", "", true};

    begin("work");
    build.ending = build.programs.items[0].ending = ENDING_SIGNAL;
    build.status = build.programs.items[0].status = SIGKILL;
    counter_add(build_add_counter(&build, &kills), build.end_us, 3);
    CHECK_TEXT(kinds(), "failed_step stalled_step");
}

static void look_at(struct program *program, int64_t early_mib, int64_t late_mib)
{
    static struct usage_point points[8][2];
    struct usage_point *own = points[program - build.programs.items];

    own[0] = (struct usage_point){10 * S, 0, .rss_bytes = early_mib * MIB};
    own[1] = (struct usage_point){40 * S, 0, .rss_bytes = late_mib * MIB};
    program->points = own;
    program->point_count = 2;
}

static const char *killed_as_the_cgroup_counts(int64_t counted_s, double uncounted_children)
{
    begin_killed(SIGKILL, 50);
    count_rises(COUNTER_CGROUP_MEMORY_OOM_KILLS, counted_s);
    count(COUNTER_CGROUP_MEMORY_UNCOUNTED_CHILDREN, uncounted_children);
    return kinds();
}

TEST(a_kill_that_only_the_machine_counted_is_a_neighbours_unless_the_cgroup_could_miss_it)
{
    CHECK_TEXT(killed_as_the_cgroup_counts(999, 0), "failed_step");
    CHECK_TEXT(killed_as_the_cgroup_counts(999, 1), "oom_kill");
    CU_ASSERT(strstr(first_text, "probably") != NULL);
    CHECK_TEXT(killed_as_the_cgroup_counts(50, 0), "oom_kill");
    CU_ASSERT(!strstr(first_text, "probably") && !strstr(first_text, "inside"));
}

/* The last sample shows a full cgroup, and next to nothing in the build. */
static bool blames_others_for_a_victim_of(int64_t mib)
{
    begin_killed(SIGKILL, 50);
    build.programs.items[1].max_rss_bytes = mib * MIB;
    count_rises(COUNTER_CGROUP_MEMORY_OOM_KILLS, 50);
    count(COUNTER_CGROUP_MEMORY_LIMIT, 500.0 * MIB);
    count(COUNTER_CGROUP_MEMORY_UNRECLAIMABLE, 500.0 * MIB);
    count(COUNTER_BUILD_MEMORY, 5.0 * MIB);
    CHECK_TEXT(kinds(), "oom_kill");
    return strstr(first_text, "not held by the build") != NULL;
}

TEST(the_pages_of_a_victim_that_is_dying_are_not_someone_elses)
{
    CU_ASSERT_FALSE(blames_others_for_a_victim_of(490));
    CU_ASSERT_TRUE(blames_others_for_a_victim_of(100));
    CU_ASSERT(strstr(first_text, "Another 400 MiB") != NULL);
}

/* It has one value, until the last sample has another. */
static void count_ending_at(const char *name, double before, double last)
{
    count_until(name, before, 99);
    build.counters.items[build.counters.count - 1].points.items[100].value = last;
}

/* A trace that stops with four steps running, each of 100 MiB. */
static void begin_stopped(void)
{
    begin("make -j4");
    for (int i = 0; i < 4; i++)
        look_at(add(0, 100, NULL), 100, 100);
    for (size_t i = 0; i < build.programs.count; i++)
        build.programs.items[i].ending = ENDING_UNFINISHED;
    build.complete = false;
    build.ending = ENDING_UNKNOWN;
}

/* The rest of the limit of 500 MiB is page cache. */
static void begin_stopped_at(double before_percent, double last_percent)
{
    begin_stopped();
    count(COUNTER_CGROUP_MEMORY_LIMIT, 500.0 * MIB);
    count(COUNTER_CGROUP_MEMORY_USED, 500.0 * MIB);
    count_ending_at(COUNTER_CGROUP_MEMORY_UNRECLAIMABLE, 5 * MIB * before_percent,
                    5 * MIB * last_percent);
}

static const char *stopped_at(double before_percent, double last_percent)
{
    begin_stopped_at(before_percent, last_percent);
    return kinds();
}

TEST(a_trace_that_stops_at_its_limit_or_on_its_way_there_is_a_probable_oom_kill)
{
    CHECK_TEXT(stopped_at(98, 98), "oom_kill");
    CU_ASSERT(strstr(first_text, "probably") != NULL);
    CHECK_TEXT(stopped_at(97, 97), "cancelled");
    CHECK_TEXT(stopped_at(89, 90), "oom_kill");
    CHECK_TEXT(stopped_at(88, 89), "cancelled");
    CHECK_TEXT(stopped_at(25, 50), "oom_kill");
    CHECK_TEXT(stopped_at(26, 50), "cancelled");

    begin_stopped_at(95, 95);
    count_ending_at(COUNTER_CGROUP_MEMORY_STALL, 0, 10);
    CHECK_TEXT(kinds(), "oom_kill");
}

TEST(a_full_cgroup_is_no_oom_kill_if_something_else_explains_the_end)
{
    begin_stopped_at(90, 99);
    build.is_cut_short = true;
    CHECK_TEXT(kinds(), "");

    begin_stopped_at(90, 99);
    count(COUNTER_SWAP_OUT, 5.0 * MIB);
    CHECK_TEXT(kinds(), "cancelled");

    begin_stopped_at(90, 99);
    for (size_t i = 1; i < build.programs.count; i++)
        build.programs.items[i].ending = ENDING_EXIT;
    CHECK_TEXT(kinds(), "cancelled");

    begin_stopped_at(90, 99);
    build.end_us += 11 * S; /* it went on long after its last sample */
    CHECK_TEXT(kinds(), "cancelled");
}

static const char *stopped_with_only_resident_memory_known(double mib)
{
    begin_stopped();
    count(COUNTER_CGROUP_MEMORY_LIMIT, 500.0 * MIB);
    count(COUNTER_CGROUP_MEMORY_USED, 500.0 * MIB);
    count(COUNTER_BUILD_MEMORY, mib * MIB);
    return kinds();
}

TEST(a_trace_that_does_not_tell_the_page_cache_goes_by_resident_memory)
{
    CHECK_TEXT(stopped_with_only_resident_memory_known(495), "oom_kill");
    CHECK_TEXT(stopped_with_only_resident_memory_known(400), "cancelled");
}

static const char *stopped_on_a_full_machine(double build_gib)
{
    begin_stopped();
    count(COUNTER_MEMORY_AVAILABLE, 100.0 * MIB);
    count(COUNTER_BUILD_MEMORY, build_gib * GIB);
    return kinds();
}

TEST(a_full_machine_explains_the_end_of_a_build_that_held_a_quarter_of_it)
{
    CHECK_TEXT(stopped_on_a_full_machine(2.1), "oom_kill");
    CHECK_TEXT(stopped_on_a_full_machine(1.9), "cancelled");
}

static bool advises_after_a_finished_step_of(int64_t mib, double cores, const char *jobs)
{
    begin_stopped_at(99, 99);
    build.host.cores = cores;
    add(0, 5, NULL)->max_rss_bytes = mib * MIB;
    kinds();
    return strstr(first_text, jobs) != NULL;
}

TEST(the_advised_jobs_allow_for_growth_unless_as_large_a_step_has_finished)
{
    CU_ASSERT(advises_after_a_finished_step_of(49, 8, "Try -j1,"));
    CU_ASSERT(advises_after_a_finished_step_of(50, 8, "Try -j2,"));
    CU_ASSERT(advises_after_a_finished_step_of(50, 1, "Try -j1,"));
    CU_ASSERT(advises_after_a_finished_step_of(110, 1, "Try -j3,"));
    CU_ASSERT(advises_after_a_finished_step_of(300, 8, "Try -j1,"));
}

TEST(the_advised_jobs_count_the_compilers_code_once)
{
    static const struct usage_point point = {10 * S, 0, 200 * MIB, 50 * 1024, 150 * 1024};

    begin_stopped_at(99, 99);
    add(0, 5, NULL);
    for (size_t i = 1; i < build.programs.count; i++) {
        build.programs.items[i].points = &point;
        build.programs.items[i].point_count = 1;
        build.programs.items[i].max_rss_bytes = 200 * MIB;
    }
    kinds();
    CU_ASSERT(strstr(first_text, "Try -j3,") != NULL);
}

/* Samples are 5 s apart, as in a build that looks idle. memory.high is passed until `until_s`. */
static const char *passes_high(int64_t until_s, double stall_percent, double resident_mib)
{
    two_lanes(100, 1, 0);
    count(COUNTER_CGROUP_MEMORY_HIGH, 500.0 * MIB);
    count(COUNTER_BUILD_MEMORY, resident_mib * MIB);

    struct counter_kind kind = {COUNTER_CGROUP_MEMORY_HIGH_EVENTS, "", "", true};
    struct counter *counter = build_add_counter(&build, &kind);
    for (int64_t s = 0; s <= 100; s += 5)
        counter_add(counter, s * S, (double)(1000 + MIN_OF(s, until_s)));
    if (stall_percent >= 0) {
        kind.name = COUNTER_CGROUP_MEMORY_STALL;
        counter = build_add_counter(&build, &kind);
        for (int64_t s = 5; s <= 100; s += 5)
            counter_add(counter, s * S, s <= until_s ? stall_percent : 0);
    }
    return kinds();
}

TEST(memory_high_costs_the_stalls_of_the_gaps_in_which_it_was_passed)
{
    CHECK_TEXT(passes_high(50, 80, 500), "memory_pressure");
    CHECK_INT(seconds_at_stake[0], 40);
    CU_ASSERT(strstr(first_text, "memory.high of 500 MiB") != NULL);
    CHECK_TEXT(passes_high(100, 9, 500), "");
}

TEST(memory_high_needs_programs_that_fill_it_where_stalls_are_not_counted)
{
    CHECK_TEXT(passes_high(100, -1, 460), "memory_pressure");
    CHECK_TEXT(passes_high(100, -1, 440), "");
}

TEST(a_neighbours_stalls_are_not_the_builds)
{
    two_lanes(100, 50, 0);
    count(COUNTER_BUILD_MEMORY, 6.0 * GIB);
    count(COUNTER_PRESSURE_MEMORY_SOME_STALL, 50);
    count(COUNTER_CGROUP_MEMORY_STALL, 0);
    CHECK_TEXT(kinds(), "");
}

TEST(holders_are_steps_by_their_nearest_looks)
{
    struct holder holders[8];
    struct steps steps;

    begin("make -j3");
    look_at(&build.programs.items[0], 5, 5);
    look_at(add(0, 50, NULL), 100, 60);
    look_at(add(0, 90, NULL), 10, 30);
    add(0, 90, NULL); /* never looked at */
    look_at(add_under(2, 1, 89, "child"), 20, 40);
    steps_find(&build, &steps);

    CHECK_INT(holders_at(&build, &steps, 0, 35 * S, holders, 8), 3);
    CHECK_INT(holders[0].rss_bytes, 70 * MIB);
    CHECK_INT(holders[0].program, 4);
    CHECK_INT(holders[0].step, steps.of_program[2]);
    CHECK_INT(holders[1].rss_bytes, 60 * MIB);
    CHECK_INT(holders[2].step, NO_STEP);
    CHECK_INT(holders_at(&build, &steps, 0, 15 * S, holders, 1), 1);
    CHECK_INT(holders[0].rss_bytes, 100 * MIB);
    CHECK_INT(holders_at(&build, &steps, 0, 60 * S, holders, 8), 2);
    steps_free(&steps);
    build_free(&build);
}
