#include "tests/unit/findings_scene.h"

TEST(a_healthy_build_gets_no_findings)
{
    two_lanes(100, 97, 1);
    count(COUNTER_CPU_USER, 99);
    count(COUNTER_CPU_STOLEN, 1);
    count(COUNTER_PRESSURE_IO_SOME_STALL, 2);
    count(COUNTER_BUILD_MEMORY, 6.0 * GIB);
    CHECK_TEXT(kinds(), "");
}

static const char *short_of_memory(int64_t cpu_percent, const char *name, double value,
                                   int64_t until_s)
{
    two_lanes(100, cpu_percent, 0);
    count(COUNTER_BUILD_MEMORY, 6.0 * GIB);
    count_until(name, value, until_s);
    return kinds();
}

TEST(memory_pressure_needs_stalls_that_block_steps)
{
    const char *stall = COUNTER_PRESSURE_MEMORY_SOME_STALL;

    CHECK_TEXT(short_of_memory(50, stall, 11, 100), "memory_pressure");
    CHECK_INT(seconds_at_stake[0], 11);
    CHECK_TEXT(short_of_memory(50, stall, 9, 100), "");
    CHECK_TEXT(short_of_memory(91, stall, 50, 100), "");
}

TEST(swapping_is_memory_pressure_where_stalls_are_not_counted)
{
    CHECK_TEXT(short_of_memory(50, COUNTER_SWAP_IN, 4.0 * MIB, 11), "memory_pressure");
    CHECK_TEXT(short_of_memory(50, COUNTER_SWAP_IN, 4.0 * MIB, 9), "");
}

static const char *on_disk(const char *name, double percent, int64_t bytes)
{
    two_lanes(100, 50, 0);
    for (size_t i = 1; i < build.programs.count; i++)
        build.programs.items[i].read_bytes = bytes;
    count(name, percent);
    return kinds();
}

TEST(io_bound_needs_stalls_and_steps_that_use_storage)
{
    CHECK_TEXT(on_disk(COUNTER_PRESSURE_IO_SOME_STALL, 21, MIB), "io_bound");
    CHECK_TEXT(on_disk(COUNTER_PRESSURE_IO_SOME_STALL, 19, MIB), "");
    CHECK_TEXT(on_disk(COUNTER_PRESSURE_IO_SOME_STALL, 50, 0), "");
    CHECK_TEXT(on_disk(COUNTER_CPU_WAIT_IO, 11, MIB), "io_bound");
    CHECK_TEXT(on_disk(COUNTER_CPU_WAIT_IO, 9, MIB), "");
}

static const char *beside_others(double others_percent, int64_t queued_percent)
{
    two_lanes(100, 40, queued_percent);
    count(COUNTER_CPU_USER, 40 + others_percent);
    return kinds();
}

TEST(other_load_needs_busy_neighbours_and_queued_steps)
{
    CHECK_TEXT(beside_others(26, 21), "other_load");
    CHECK_TEXT(beside_others(24, 21), "");
    CHECK_TEXT(beside_others(26, 19), "");
}

static const char *robbed_of(double percent)
{
    two_lanes(100, 100, 0);
    count(COUNTER_CPU_USER, 100 - percent);
    count(COUNTER_CPU_STOLEN, percent);
    return kinds();
}

TEST(cpu_stolen_needs_a_tenth)
{
    CHECK_TEXT(robbed_of(11), "cpu_stolen");
    CHECK_TEXT(robbed_of(9), "");
}

static const char *throttled(double periods_percent, double time_percent)
{
    two_lanes(100, 50, 0);
    count(COUNTER_CGROUP_CPU_QUOTA, 1);
    count(COUNTER_CGROUP_CPU_THROTTLED, periods_percent);
    count(COUNTER_CGROUP_CPU_THROTTLED_TIME, time_percent);
    return kinds();
}

TEST(cpu_throttled_needs_periods_and_time)
{
    CHECK_TEXT(throttled(26, 11), "cpu_throttled");
    CHECK_TEXT(throttled(24, 11), "");
    CHECK_TEXT(throttled(26, 9), "");
}

static const char *all_at_once(int64_t jobs, bool queued)
{
    begin("make -j");
    for (int64_t i = 0; i < jobs; i++) {
        struct program *program = add(0, 100, NULL);

        program->user_us = 200 * S / jobs;
        program->cpu_wait_us = queued ? 100 * S - program->user_us : 0;
    }
    return kinds();
}

TEST(too_many_jobs_needs_six_runnable_for_each_core)
{
    CHECK_TEXT(all_at_once(13, true), "too_many_jobs");
    CHECK_TEXT(all_at_once(11, true), "");
    CHECK_TEXT(all_at_once(13, false), "");
}

static const char *ends_with(int64_t steps, int64_t each_s)
{
    int64_t from_s = 100 - steps * each_s;

    begin("make -j2");
    add(0, from_s, NULL);
    add(0, from_s, NULL);
    for (; from_s < 100; from_s += each_s)
        add(from_s, from_s + each_s, NULL);
    return kinds();
}

TEST(serial_phase_needs_a_tenth_alone_or_a_quarter_in_a_chain)
{
    CHECK_TEXT(ends_with(1, 11), "serial_phase");
    CHECK_TEXT(ends_with(1, 9), "");
    CHECK_TEXT(ends_with(13, 2), "serial_phase");
    CHECK_TEXT(ends_with(12, 2), "");
}

TEST(other_load_does_not_hide_a_serial_phase)
{
    begin("make -j2");
    add(0, 40, NULL);
    add(0, 40, NULL);

    struct program *last = add(40, 100, NULL);
    last->user_us = 10 * S;
    last->cpu_wait_us = 50 * S;
    count(COUNTER_CPU_USER, 100);
    CHECK_TEXT(kinds(), "serial_phase other_load");
}

static const char *starts_last(int64_t length_s, bool has_company)
{
    two_lanes(100 - length_s, 100, 0);
    if (has_company)
        add(100 - length_s, 102 - length_s, NULL);
    add(100 - length_s, 100, NULL);
    return kinds();
}

TEST(late_long_step_needs_a_gain_of_a_twentieth)
{
    CHECK_TEXT(starts_last(14, true), "late_long_step");
    CHECK_INT(seconds_at_stake[0], 6);
    CHECK_TEXT(starts_last(10, true), "");
}

TEST(a_late_step_is_a_serial_phase_only_for_what_an_early_start_leaves)
{
    CHECK_TEXT(starts_last(40, false), "late_long_step");
    /* Its 80 s would have the other 40 s of work beside them. */
    CHECK_TEXT(starts_last(80, false), "serial_phase late_long_step");
    CHECK_INT(seconds_at_stake[0], 40);
    CHECK_INT(seconds_at_stake[1], 20);
}

static const char *one_at_a_time(const char *root, int64_t first_s)
{
    begin(root);
    add(0, first_s, NULL);
    add(first_s, 100, NULL);
    return kinds();
}

TEST(idle_cores_needs_a_low_limit_and_a_gain_of_a_fifth)
{
    CHECK_TEXT(one_at_a_time("make", 21), "idle_cores");
    CHECK_TEXT(one_at_a_time("make", 19), "serial_phase");
    CHECK_TEXT(one_at_a_time("make -j8 --jobs=1", 21), "idle_cores");
    CHECK_TEXT(one_at_a_time("ninja -j 1", 21), "idle_cores");
    CHECK_TEXT(one_at_a_time("make -j2", 21), "serial_phase");
    CHECK_TEXT(one_at_a_time("make -j all", 21), "serial_phase");
}

static const char *with_piped_steps(const char *root)
{
    begin(root);
    add(0, 50, NULL)->piped = true;
    add(50, 100, NULL)->piped = true;
    return kinds();
}

TEST(more_jobs_do_not_overlap_makes_shell_calls)
{
    CHECK_TEXT(with_piped_steps("make"), "serial_phase");
    CHECK_TEXT(with_piped_steps("ninja -j1"), "idle_cores");
}

static const char *make_computes_for(int64_t seconds)
{
    begin("make -j2");
    build.programs.items[0].user_us = seconds * S;
    add(seconds, 100, NULL);
    add(seconds, 100, NULL);
    return kinds();
}

TEST(scheduler_overhead_needs_a_quarter_with_no_step)
{
    CHECK_TEXT(make_computes_for(26), "scheduler_overhead");
    CHECK_INT(seconds_at_stake[0], 26);
    CHECK_TEXT(make_computes_for(24), "");

    two_lanes(100, 50, 0);
    build.programs.items[0].user_us = 90 * S;
    CHECK_TEXT(kinds(), "");

    begin("make");
    build.programs.items[0].user_us = 99 * S;
    CHECK_TEXT(kinds(), "scheduler_overhead");
}

static void give_jobs(uint32_t program, uint32_t count, enum jobs_source source)
{
    *ARRAY_PUSH(&build.declared.schedulers) =
        (struct scheduler_facts){.program = program, .jobs = {count, source, NULL}};
}

/* A shell runs those makes in turn, and they run ten steps in all, one at a time. */
static const char *advice_on_sub_makes(int64_t makes, enum jobs_source source, bool is_chained)
{
    static char advice[256];
    struct graph graph;
    struct findings findings;

    begin("make -j2");
    give_jobs(0, 2, JOBS_FROM_OPTION);
    add_under(0, 0, 100, "sh -c loop");
    for (int64_t start_s = 0, make = 0; start_s < 100; start_s += 10) {
        if (start_s % (100 / makes) == 0) {
            make = (int64_t)build.programs.count;
            add_under(1, start_s, start_s + 100 / makes,
                      pool_printf(&build.pool, "make -C d%d", (int)make));
            give_jobs((uint32_t)make, source == JOBS_BY_DEFAULT ? 1 : 2, source);
        }

        struct program *step = add_under((uint32_t)make, start_s, start_s + 10, "work");
        add_access(&build, step, ACCESS_READ, is_chained ? "/src/state" : NULL);
        add_access(&build, step, ACCESS_WRITE, "/src/state");
    }
    graph_make(&build, &graph);
    findings_find(&graph, &findings);
    (void)snprintf(advice, sizeof advice, "%.17s",
                   findings.list.count ? findings.list.items[0].advice : "");
    findings_free(&findings);
    graph_free(&graph);
    build_free(&build);
    return advice;
}

TEST(a_lost_jobserver_is_told_from_a_loop_over_folders)
{
    CHECK_TEXT(advice_on_sub_makes(1, JOBS_BY_DEFAULT, false), "Start it with $(M");
    CHECK_TEXT(advice_on_sub_makes(10, JOBS_FROM_JOBSERVER, false), "Make each folder ");
    /* Neither cure helps steps that need each other's files. */
    CHECK_TEXT(advice_on_sub_makes(1, JOBS_BY_DEFAULT, true), "work mostly waite");
    CHECK_TEXT(advice_on_sub_makes(10, JOBS_FROM_JOBSERVER, true), "work mostly waite");
}

/* Of 200 steps of 1 s, the first `runs` have this command. */
static const char *repeats(const char *command, int64_t runs)
{
    begin("make -j2");
    for (int64_t i = 0; i < 200; i++)
        add(i / 2, i / 2 + 1, i < runs ? command : NULL);
    return kinds();
}

TEST(repeated_command_needs_fifty_runs)
{
    CHECK_TEXT(repeats("uname -m", 50), "repeated_command");
    CHECK_TEXT(repeats("uname -m", 49), "");
}

TEST(compiled_twice_needs_a_twentieth_of_step_time)
{
    CHECK_TEXT(repeats("cc -c a.c", 12), "compiled_twice");
    CHECK_TEXT(repeats("cc -c a.c", 10), "");
}
