#include "cli/answers/diff/gate.h"
#include "shared/tools/naming.h"
#include "tests/unit/model_support.h"
#include "tests/unit/unit.h"

#include <string.h>

enum {
    MAKE_PID = 4711
};

struct pair {
    struct build old, new;
    struct diff diff;
};

static void start_make(struct build *build, const char *folder)
{
    build_init(build);
    build->complete = true;

    struct program *make = add_program(build, NO_PROGRAM, 0, 1000 * US_PER_S, "make");
    make->cwd = folder;
    make->pid = MAKE_PID;
}

/* It runs after the step before it. `output` may be NULL. */
static struct program *add_step(struct build *build, const char *command, const char *output,
                                int64_t cpu_ms)
{
    int64_t start_us = (int64_t)build->programs.count * 10 * US_PER_S;
    struct program *step = add_program(build, 0, start_us, start_us + cpu_ms * US_PER_MS, command);

    step->cwd = build->programs.items[0].cwd;
    step->user_us = cpu_ms * US_PER_MS;
    step->system_us = step->cpu_wait_us = 0;
    if (output)
        add_access(build, step, ACCESS_WRITE,
                   *output == '/' ? output : pool_printf(&build->pool, "%s/%s", step->cwd, output));
    return step;
}

static void start_pair(struct pair *pair)
{
    *pair = (struct pair){.diff = {.old.build = &pair->old, .new.build = &pair->new}};
    start_make(&pair->old, "/home/a/out");
    start_make(&pair->new, "/ci/build");
}

static void compare(struct pair *pair)
{
    naming_name_programs(&pair->old);
    naming_name_programs(&pair->new);
    diff_make(&pair->diff);
}

/* "KIND KEY;" for each change, where the kinds are those of `marks`. Ends the pair. */
static void check_changes(struct pair *pair, const char *expected)
{
    static const char marks[CHANGE_KIND_COUNT] = {'>', '<', '+', '-', 'M'};
    const struct diff *diff = &pair->diff;
    struct buffer text = {0};

    for (size_t kind = 0; kind < CHANGE_KIND_COUNT; kind++) {
        for (size_t i = 0; i < diff->changes[kind].count; i++) {
            const struct change *change = &diff->changes[kind].items[i];

            buffer_printf(&text, "%c %s;", marks[kind],
                          kind == CHANGE_REMOVED ? diff->old.keys.keys[change->old_step]
                                                 : diff->new.keys.keys[change->new_step]);
        }
    }
    CHECK_TEXT(buffer_text(&text), expected);
    buffer_free(&text);
    diff_free(&pair->diff);
    build_free(&pair->old);
    build_free(&pair->new);
}

TEST(keys_leave_out_what_differs_between_runs)
{
    static const char *const cases[][3] = {
        {"gcc -O2 -c foo1.c", "a/foo1.o", "a/foo1.o"},
        {"gcc -c ccParser.c", "ccParser.o", "ccParser.o"},
        {"gen", "strtod64", "strtod64"},
        {"gcc -o /elsewhere/x.o", "/elsewhere/x.o", "x.o"},
        {"gen", "/home/a/.state", "$ gen"},
        {"as -o /t/ccabcdef.o", "/t/ccabcdef.o", "$ as -o cc*.o"},
        {"ld /t/tcp-1a2b3c.o", NULL, "$ ld tcp-*.o"},
        {"ar rc x.a", "stOIxFoi", "$ ar rc x.a"},
        {"gcc -c conftest.c", "conftest.o", "$ gcc -c conftest.c"},
        {"rm -f conf1234.sh x.4711 x.4712 ./confabcdef/out", NULL,
         "$ rm -f conf*.sh x.* x.4712 conf*/out"},
        {"cat tmp.Ab3dEf9hIj TryCompile-a1B2c3/cmTC_0f3a1.dir", NULL,
         "$ cat tmp.* TryCompile-*/cmTC_*.dir"},
        {"ld rustcSejzGm/symbols.o libx-412f60526fe9cd1c.rlib", "x.0.rcgu.o",
         "$ ld rustc*/symbols.o libx-*.rlib"},
        {"gen -j8 --jobserver-auth=fifo:/tmp/GMfifo12 -j 4 --jobs=2 7", NULL, "$ gen 7"},
        {"cmake -E cmake_echo_color --progress-num=4,5 Built x", "CMakeFiles/Progress/4",
         "$ cmake -E cmake_echo_color Built x"},
        {"sh~-c~cmake --progress-num=4 'Built x'", "/b/CMakeFiles/Progress/4",
         "$ sh -c cmake 'Built x'"},
        {"/opt/lint -I/home/a/src -I../src ../src/x.c a/x.c", NULL, "$ lint -I* -I* x.c a/x.c"},
        {"rustc --crate-name x --crate-type lib --out-dir /t/deps", "/t/deps/x.d",
         "rustc x lib in deps"},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct build build;
        struct steps steps;

        start_make(&build, "/home/a/out");
        add_step(&build, cases[i][0], cases[i][1], 1);
        naming_name_programs(&build);
        steps_find(&build, &steps);
        CHECK_TEXT(step_keys_find(&build, &steps, &build.pool).keys[0], cases[i][2]);
        steps_free(&steps);
        build_free(&build);
    }
}

TEST(numbers_are_unique_and_do_not_depend_on_the_order_of_start)
{
    struct pair pair;

    start_pair(&pair);
    add_step(&pair.old, "lint /home/a/src/a/x.c", NULL, 100);
    add_step(&pair.old, "lint /home/a/src/b/x.c", NULL, 900);
    add_step(&pair.new, "lint /ci/b/x.c", NULL, 900);
    add_step(&pair.new, "lint /ci/a/x.c", NULL, 100);
    add_step(&pair.new, "one", "x", 3);
    add_step(&pair.new, "two", "x", 2);
    add_step(&pair.new, "three", "x#2", 1);
    compare(&pair);
    CHECK_TEXT(pair.diff.new.keys.keys[0], "$ lint x.c#2");
    check_changes(&pair, "+ x;+ x#3;+ x#2;");
}

TEST(a_changed_flag_is_the_same_step_and_another_output_is_not)
{
    struct pair pair;

    start_pair(&pair);
    add_step(&pair.old, "gcc -O0 -c x.c", "a/x.o", 100);
    add_step(&pair.old, "gcc -c foo1.c", "foo1.o", 100);
    add_step(&pair.old, "gcc -c y.c", "out1/y.o", 100)->max_rss_bytes = 50 * MIB;
    add_step(&pair.new, "gcc -c b/x.c", "b/x.o", 200);
    add_step(&pair.new, "gcc -O3 -c x.c", "a/x.o", 900);
    add_step(&pair.new, "gcc -c foo2.c", "foo2.o", 100);
    add_step(&pair.new, "gcc -g -c y.c", "out2/y.o", 100)->max_rss_bytes = 90 * MIB;
    compare(&pair);
    check_changes(&pair, "> a/x.o;+ b/x.o;+ foo2.o;- foo1.o;M out2/y.o;");
}

TEST(a_trace_without_files_matches_by_command_and_name)
{
    struct pair pair;

    start_pair(&pair);
    add_step(&pair.old, "gcc -c x.c", "x.o", 900);
    add_step(&pair.old, "gcc -c y.c", "y.o", 100);
    add_step(&pair.new, "gcc -c x.c", NULL, 100);
    add_step(&pair.new, "gcc -g -c y.c", NULL, 100);
    compare(&pair);
    check_changes(&pair, "< $ gcc -c x.c;");
}

TEST(an_inserted_repeat_does_not_shift_the_rest)
{
    static const int64_t times_ms[] = {100, 3000, 900, 100, 900};
    struct pair pair;

    start_pair(&pair);
    for (size_t i = 0; i < ARRAY_LEN(times_ms); i++) {
        if (i != 1)
            add_step(&pair.old, "gcc conftest.c", NULL, times_ms[i]);
        add_step(&pair.new, "gcc conftest.c", NULL, times_ms[i]);
    }
    compare(&pair);
    check_changes(&pair, "+ $ gcc conftest.c#2;");
}

TEST(waiting_counts_unless_it_is_for_a_core)
{
    struct pair pair;

    start_pair(&pair);
    add_step(&pair.old, "sleep 1", NULL, 1)->end_us += US_PER_S;
    add_step(&pair.new, "sleep 1", NULL, 1)->end_us += 3 * US_PER_S;
    add_step(&pair.old, "gen", "x", 100);

    struct program *starved = add_step(&pair.new, "gen", "x", 140);
    starved->cpu_wait_us = 5 * US_PER_S;
    starved->end_us += starved->cpu_wait_us;
    compare(&pair);
    check_changes(&pair, "> $ sleep 1;");
}

static void compare_scaled(struct pair *pair, int64_t usual_ms, int64_t last_ms)
{
    start_pair(pair);
    for (int i = 0; i < 10; i++) {
        add_step(&pair->old, "gen", "x", 4000);
        add_step(&pair->new, "gen", "x", i < 9 ? usual_ms : last_ms);
    }
    compare(pair);
}

TEST(a_slower_machine_is_allowed_for_but_a_much_slower_build_is_not)
{
    struct pair pair;

    compare_scaled(&pair, 5200, 9000);
    check_changes(&pair, "> x#10;");
    compare_scaled(&pair, 3000, 4000);
    check_changes(&pair, "");
    compare_scaled(&pair, 8000, 9000);
    check_changes(&pair, "> x#10;> x;> x#2;> x#3;> x#4;> x#5;> x#6;> x#7;> x#8;> x#9;");
}

TEST(scatter_is_allowed_for_but_does_not_hide_a_group_of_slower_steps)
{
    static const int64_t times_ms[][9] = {
        {3000, 3200, 3500, 3800, 4000, 4300, 4700, 5200, 5600},
        {4000, 4000, 4000, 4000, 4000, 4000, 5600, 5600, 5600},
    };
    static const char *const expected[] = {"", "> x#7;> x#8;> x#9;"};

    for (size_t row = 0; row < ARRAY_LEN(times_ms); row++) {
        struct pair pair;

        start_pair(&pair);
        for (size_t i = 0; i < ARRAY_LEN(times_ms[row]); i++) {
            add_step(&pair.old, "gen", "x", 4000);
            add_step(&pair.new, "gen", "x", times_ms[row][i]);
        }
        compare(&pair);
        check_changes(&pair, expected[row]);
    }
}

TEST(a_subshell_goes_by_its_first_command_whichever_starts_sooner)
{
    struct pair pair;
    static const char *const commands[] = {"sed p", "sort"};

    start_pair(&pair);
    for (int run = 0; run < 2; run++) {
        struct build *build = run ? &pair.new : &pair.old;
        int64_t start_us = add_step(build, "sh script", NULL, 9)->start_us;

        build->programs.items[1].forked = true;
        for (int i = 0; i < 2; i++)
            add_program(build, 1, start_us + i, start_us + 9, commands[i ^ run])->pid = i ^ run;
    }
    compare(&pair);
    CHECK_TEXT(pair.diff.old.keys.keys[0], "$ sed p");
    CHECK_TEXT(pair.diff.new.keys.keys[0], "$ sed p");
    check_changes(&pair, "");
}

static uint32_t add_process(struct build *build, uint32_t parent, const char *command, int32_t pid)
{
    uint32_t index = (uint32_t)build->programs.count;
    struct program *program = add_program(build, parent, index, US_PER_S - index, command);

    program->pid = pid;
    program->forked = strcmp(command, "sh") == 0;
    return index;
}

/* `(hostname) | sed 1q`, in which either program may be forked first. */
static void add_nested_pipeline(struct build *build, int32_t hostname_pid, int32_t sed_pid)
{
    uint32_t outer = add_process(build, 0, "sh", 10), inner = add_process(build, outer, "sh", 11);

    add_process(build, inner, "hostname", hostname_pid);
    add_process(build, outer, "sed 1q", sed_pid);
}

TEST(a_subshell_in_a_pipeline_speaks_first_though_its_command_forks_last)
{
    struct pair pair;

    start_pair(&pair);
    add_nested_pipeline(&pair.old, 12, 13);
    add_nested_pipeline(&pair.new, 13, 12);
    compare(&pair);
    CHECK_TEXT(pair.diff.old.keys.keys[0], "$ hostname");
    CHECK_TEXT(pair.diff.new.keys.keys[0], "$ hostname");
    check_changes(&pair, "");
}

static struct gate judge(struct pair *pair, enum metric metric, double limit_percent)
{
    struct baseline_run run = {.build = &pair->old};
    struct baseline baseline = {&run, 1, .metric = metric};

    baseline_settle(&baseline, &pair->new, &pair->diff.pool);
    return gate_judge(&pair->diff, &baseline, limit_percent);
}

TEST(the_gate_judges_the_total)
{
    struct pair pair;

    compare_scaled(&pair, 4400, 4400);
    CHECK_INT(judge(&pair, METRIC_CPU, 10).verdict, VERDICT_PASSED);
    CHECK_TEXT(judge(&pair, METRIC_CPU, 9.5).reason,
               "CPU time rose by 10.0%, above the limit of 9.5%");
    CHECK_INT(judge(&pair, METRIC_MEMORY, 10).verdict, VERDICT_UNKNOWN);
    check_changes(&pair, "");

    start_pair(&pair);
    add_step(&pair.old, "gen", "x", 100);
    add_step(&pair.new, "gen", "x", 100);
    pair.new.complete = false;
    compare(&pair);
    CHECK_INT(judge(&pair, METRIC_CPU, 10).verdict, VERDICT_UNKNOWN);
    check_changes(&pair, "");
}
