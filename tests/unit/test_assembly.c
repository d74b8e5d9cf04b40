/* Journals with a known story. test_assembly_properties.c covers the orders of records. */
#include "shared/base/path.h"
#include "tests/unit/journal_support.h"
#include "tests/unit/trace_check.h"
#include "tests/unit/unit.h"

#include <signal.h>
#include <string.h>

static struct test_journal journal;
static struct build build;

static struct test_journal *root_at(int64_t time_us)
{
    if (journal.bytes.size == 0)
        journal_begin(&journal);
    return journal_at(&journal, time_us, ROOT_PID, 1);
}

static struct test_journal *child_at(int64_t time_us, int32_t pid)
{
    return journal_at(root_at(0), time_us, pid, ROOT_PID);
}

/* As "NAME<PARENT START-END CPU ENDING". A fork has a star, and a parent is an index. */
static void describe(struct buffer *out, const struct program *program)
{
    static const char *const endings[] = {"unknown", "exit", "signal", "exec", "unfinished"};

    buffer_printf(out, "%s%s%s<%d %lld-%lld %lld %s", out->size > 0 ? ", " : "",
                  path_base(program->argv), program->forked ? "*" : "", (int)program->parent,
                  (long long)program->start_us, (long long)program->end_us,
                  (long long)program_cpu_us(program), endings[program->ending]);
    if (program->status)
        buffer_printf(out, " %d", program->status);
}

/* Assembles the journal into `build`, and expects these programs after the root's first. */
static const struct program *expect(const char *programs)
{
    struct buffer found = {0};
    struct error err;

    build_free(&build);
    CU_ASSERT(assemble_bytes(journal.bytes.data, journal.bytes.size, &build, &err));
    CHECK_TEXT(trace_fault(&build), NULL);
    for (size_t i = 1; i < build.programs.count; i++)
        describe(&found, &build.programs.items[i]);
    CHECK_TEXT(buffer_text(&found), programs);
    buffer_free(&found);
    buffer_free(&journal.bytes);
    journal = (struct test_journal){0};
    return &build.programs.items[build.programs.count - 1];
}

static void spawn_cc(int64_t time_us)
{
    journal_spawn(root_at(time_us + 1), 101, time_us, "cc", false);
    journal_start(child_at(time_us + 2, 101), "cc", 1);
}

static void sight(int64_t time_us, int32_t pid, int64_t born_us, const char *command)
{
    struct record_sighting body = {{{pid, 0}, {ROOT_PID, 0}},
                                   .born_ns = journal_clock_ns(&journal, born_us)};

    journal_put_command(root_at(time_us), RECORD_SIGHTING, &body, sizeof body, command);
}

static void put_poll(int64_t time_us, struct record_poll entry)
{
    journal_put(root_at(time_us), RECORD_POLL, NULL, 0, &entry, sizeof entry);
}

TEST(a_spawn_may_be_recorded_before_during_or_after_its_child)
{
    for (int turn = 0; turn < 3; turn++) {
        for (int step = 0; step < 3; step++) {
            if (step == turn)
                journal_spawn(root_at(20 + 10 * step), 101, 10, "cc", false);
            if (step == 0)
                journal_start(child_at(25, 101), "cc", 1);
            if (step == 1)
                journal_exit(child_at(35, 101), 2, 7, 0);
        }
        journal_wait(root_at(90), 101, 2 << 8, 9);
        CHECK_INT(expect("cc<0 10-37 9 exit 2")->seen, SEEN_PROBE);
    }
}

TEST(an_exec_in_place_divides_the_time_and_a_failed_one_does_not)
{
    spawn_cc(10);
    journal_exec(child_at(20, 101), "missing", 3, 0);
    journal_put(child_at(21, 101), RECORD_EXEC_FAILED, NULL, 0, NULL, 0);
    journal_exec(child_at(30, 101), "ld", 5, 0);
    journal_start(child_at(32, 101), "ld", 6);
    journal_exit(child_at(50, 101), 0, 12, 0);
    CU_ASSERT(expect("cc<0 10-30 5 exec, ld<1 30-50 7 exit")->in_place);
}

TEST(a_fork_is_charged_to_the_program_whose_code_it_ran)
{
    journal_fork(child_at(11, 101), 10);
    journal_fork(journal_at(&journal, 21, 102, 101), 20);
    journal_exec(journal_at(&journal, 30, 102, 101), "cc", 4, 0);
    journal_start(journal_at(&journal, 31, 102, 101), "cc", 5);
    journal_exit(journal_at(&journal, 40, 102, 101), 0, 6, 0);
    journal_exec(child_at(50, 101), "ld", 8, 0);
    journal_start(child_at(51, 101), "ld", 9);
    journal_exit(child_at(60, 101), 0, 9, 0);
    expect("cc<0 30-40 2 exit, ld<0 50-60 1 exit");
    CHECK_INT(build.programs.items[0].user_us, 4 + 8);
}

TEST(a_silent_program_gets_its_total_less_its_children)
{
    journal_spawn(root_at(11), 101, 10, "go", true);
    journal_start(journal_at(&journal, 20, 102, 101), "cc", 2);
    journal_exit(journal_at(&journal, 30, 102, 101), 0, 8, 0);
    journal_wait(root_at(40), 101, 0, 20);
    expect("go<0 10-40 12 exit, cc<1 18-30 8 exit");
    CHECK_INT(build.programs.items[1].seen, SEEN_PARENT);
}

TEST(a_child_polled_before_its_exec_does_not_keep_its_parents_peak)
{
    struct record_sighting body = {
        {{101, 0}, {ROOT_PID, 0}}, journal_clock_ns(&journal, 10), .never_execed = true};

    journal_put_command(root_at(20), RECORD_SIGHTING, &body, sizeof body, "make");
    put_poll(
        25, (struct record_poll){{101, 0}, .never_execed = 1, .rss_bytes = GIB, .peak_bytes = GIB});
    journal_spawn(root_at(30), 101, 10, "cc", false);
    journal_start(child_at(40, 101), "cc", 1);
    journal_exit(child_at(50, 101), 0, 9, 0);

    const struct program *cc = expect("cc<0 10-50 9 exit");
    CU_ASSERT(cc->max_rss_bytes < GIB);
    CHECK_INT(cc->point_count, 0);
}

TEST(polling_alone_gives_a_program)
{
    sight(20, 101, 10, "go");
    put_poll(30, (struct record_poll){{101, 0}, .user_us = 9, .rss_bytes = MIB, .peak_bytes = GIB});
    put_poll(40, (struct record_poll){{101, 0}, .gone = 1});

    const struct program *go = expect("go<0 10-40 9 unknown");
    CHECK_INT(go->seen, SEEN_POLL);
    CHECK_INT(go->max_rss_bytes, GIB);
    CHECK_INT(go->read_bytes, UNMEASURED);
    CHECK_INT(go->point_count, 1);
}

TEST(a_sighting_of_a_program_that_reports_adds_nothing)
{
    sight(11, 101, 5, "cc");
    spawn_cc(10);
    sight(20, 101, 5, "renamed");
    journal_exit(child_at(30, 101), 0, 4, 0);
    sight(31, 101, 5, "cc");
    CHECK_INT(expect("cc<0 10-30 4 exit")->seen, SEEN_PROBE);
}

TEST(shells_of_popen_are_paired_by_their_commands)
{
    for (uint64_t token = 1; token <= 2; token++) {
        struct record_shell call = {journal_clock_ns(&journal, 10 * (int64_t)token), token};

        journal_put(root_at(25), RECORD_SHELL, &call, sizeof call, token == 1 ? "a" : "b", 2);
    }
    journal_start(child_at(30, 102), "sh -c b", 0);
    journal_start(child_at(31, 101), "sh -c a", 0);
    for (int token = 1; token <= 2; token++) {
        struct record_wait end = {.status = token, .shell = (uint64_t)token};

        journal_put(root_at(40 + token), RECORD_SHELL_END, &end, sizeof end, NULL, 0);
    }
    CHECK_INT(expect("sh<0 10-41 0 signal 1, sh<0 20-42 0 signal 2")->pid, 102);
}

TEST(a_pid_is_used_again_though_nobody_was_seen_to_wait)
{
    spawn_cc(10);
    journal_exit(child_at(20, 101), 1, 3, 0);
    spawn_cc(30);
    journal_exit(child_at(40, 101), 2, 4, 0);
    expect("cc<0 10-20 3 exit 1, cc<0 30-40 4 exit 2");
}

TEST(a_pid_in_another_namespace_is_another_process)
{
    child_at(11, ROOT_PID)->origin.self.pid_space = 7;
    journal_fork(&journal, 10);
    journal_wait(root_at(30), 555, SIGKILL, 6);
    expect("make*<0 10-30 6 signal 9");
    CU_ASSERT_FALSE(build.complete);
}

TEST(time_namespaces_and_steps_of_the_date_move_nothing)
{
    for (int i = 0; i < 4; i++) {
        int64_t jump_us = (i % 2 ? 3600 : -3600) * US_PER_S;

        journal_spawn(root_at(11), 101, 10, "cc", false);
        *(i < 2 ? &journal.monotonic_shift_us : &journal.wall_step_us) = jump_us;
        journal_start(child_at(500, 101), "cc", 1);
        journal_exit(child_at(900, 101), 0, 4, 0);
        journal.monotonic_shift_us = 0;
        journal_exit(root_at(1000), 0, 0, 0);
        expect("cc<0 10-900 4 exit");
        CHECK_INT(build.end_us, 1000);
    }
}

static int64_t peak_of_killed(int64_t max_rss_bytes, int64_t told_bytes)
{
    struct record_wait wait = {101, SIGKILL, .total = {.max_rss_bytes = max_rss_bytes}};
    struct record_start start = {.self.max_rss_bytes = 10 * MIB};
    struct record_peak peak = {101, told_bytes};

    journal_spawn(root_at(11), 101, 10, "cc", false);
    journal_put_command(child_at(12, 101), RECORD_START, &start, sizeof start, "cc");
    if (told_bytes)
        journal_put(root_at(19), RECORD_PEAK, &peak, sizeof peak, NULL, 0);
    journal_put(root_at(20), RECORD_WAIT, &wait, sizeof wait, NULL, 0);
    return expect("cc<0 10-20 0 signal 9")->max_rss_bytes;
}

TEST(a_killed_child_never_gets_the_peak_of_its_parent)
{
    CHECK_INT(peak_of_killed(GIB, 0), GIB);
    CHECK_INT(peak_of_killed(10 * MIB, 0), UNMEASURED);
    CHECK_INT(peak_of_killed(10 * MIB, 2 * MIB), 2 * MIB);
}

TEST(time_that_no_program_accounts_for_lowers_the_share)
{
    spawn_cc(10);
    journal_exit(child_at(50, 101), 0, 30, 0);
    journal_wait(root_at(60), 101, 0, 30);
    journal_exit(root_at(100), 0, 10, 30 + 40);
    expect("cc<0 10-50 30 exit");
    CU_ASSERT_DOUBLE_EQUAL(build.cpu_attributed, 0.5, 1e-9);
}

TEST(a_survivor_is_unfinished_and_hides_no_missing_time)
{
    spawn_cc(10);
    put_poll(50, (struct record_poll){{101, 0}, .user_us = 30});
    journal_exit(root_at(100), 0, 10, 30);
    journal_exit(child_at(200, 101), 0, 90, 0);
    expect("cc<0 10-100 30 unfinished");
    CU_ASSERT(build.complete);
    CU_ASSERT_DOUBLE_EQUAL(build.cpu_attributed, 0.25, 1e-9);
}

TEST(an_unknown_type_of_record_is_no_damage)
{
    journal_put(child_at(10, 101), 999, "body", 4, "tail", 5);
    journal_exit(root_at(20), 0, 1, 0);
    expect("");
    CU_ASSERT(build.complete);
    for (size_t i = 0; i < build.warnings.count; i++)
        CU_ASSERT_PTR_NULL(strstr(build.warnings.items[i], "corrupt"));
}
