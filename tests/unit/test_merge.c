#include "cli/answers/holders.h"
#include "cli/answers/replay/replay.h"
#include "cli/answers/report/report.h"
#include "shared/graph/activity.h"
#include "shared/graph/keys/step_key.h"
#include "shared/merge/merge.h"
#include "shared/model/counter_names.h"
#include "shared/tools/naming.h"
#include "tests/unit/model_support.h"
#include "tests/unit/trace_text.h"
#include "tests/unit/unit.h"

#include <signal.h>
#include <string.h>

#define S US_PER_S
#define HOUR_S INT64_C(3600)

static struct build inputs[4], merged;
static size_t input_count;

static void add_counter(struct build *build, const char *name, double first, double last)
{
    struct counter *counter = build_add_counter(build, &(struct counter_kind){name, "", "n", true});

    counter_add(counter, 0, first);
    counter_add(counter, build->end_us, last);
}

/* Two compilers run side by side for 10 s on 2 cores, and hold 1 GiB each. Every such build has
 * the same pids and paths. */
static struct build *add_make(const char *host, int64_t start_s)
{
    static const struct usage_point points[] = {{5 * S, 5 * S, .rss_bytes = GIB}};
    static const char *const commands[] = {"make -j2", "cc -c a.c", "cc -c b.c"};
    struct build *build = &inputs[input_count++];

    build_init(build);
    build->start_time_ns = (1000 + start_s) * NS_PER_S;
    build->end_us = 10 * S;
    build->host.cores = 2;
    build->host.memory_bytes = 3 * GIB;
    build->ending = ENDING_EXIT;
    build->complete = build->has_files = true;
    memcpy(build->host.name, host, strlen(host) + 1);
    for (int i = 0; i < 3; i++) {
        struct program *program = add_program(build, i ? 0 : NO_PROGRAM, 0, 10 * S, commands[i]);

        program->pid = 100 + i;
        program->cwd = pool_intern(&build->pool, "/src");
        program->ending = ENDING_EXIT;
        program->user_us = i ? 10 * S : 0;
        program->max_rss_bytes = i ? GIB : 0;
        program->points = points;
        program->point_count = i > 0;
    }
    naming_name_programs(build);
    activity_add_counters(build, S);
    add_counter(build, COUNTER_BUILD_MEMORY, 2 * GIB, 2 * GIB);
    return build;
}

static void give_file(struct build *build, uint32_t index, const char *path, bool writes)
{
    add_access(build, &build->programs.items[index], writes ? ACCESS_WRITE : ACCESS_READ, path);
}

static void merge(void)
{
    struct error err;

    build_free(&merged);
    CU_ASSERT(merge_builds(inputs, input_count, &merged, &err));
    while (input_count > 0)
        build_free(&inputs[--input_count]);
}

static struct prediction predict(const struct report *report, uint32_t jobs)
{
    struct replay *replay = replay_prepare(&report->graph);
    struct replay_options options = replay_as_recorded(replay);

    options.jobs = jobs;

    struct prediction prediction = replay_run(replay, &options);
    replay_free(replay);
    return prediction;
}

TEST(memory_adds_up_on_one_host_and_not_over_hosts)
{
    struct holder holders[8];
    struct report report;

    add_make("a", 0);
    add_make("b", 1);
    add_make("b", 2);
    merge();
    report_make(&merged, &report);
    CHECK_INT(report.totals.cpu_us, 60 * S);
    CHECK_INT(merged.host.cores, 4);
    CHECK_INT(report.totals.peak_memory_bytes, 4 * GIB);
    CHECK_INT(report.totals.peak_memory_host, 1);
    CHECK_INT(
        holders_at(&merged, &report.graph.steps, 1, report.totals.peak_memory_at_us, holders, 8),
        4);
    CHECK_INT(predict(&report, 2).peak_memory_bytes, 4 * GIB);
    /* Those on b have 40 s of CPU time to do on 2 cores, from 1 s on. */
    CHECK_INT(predict(&report, 2).wall_us / S, 21);
    report_free(&report);
}

TEST(hours_between_invocations_are_no_finding_and_no_part_of_a_prediction)
{
    struct report report;

    add_make("a", 0);
    add_make("a", 5 * HOUR_S);
    merge();
    report_make(&merged, &report);
    CHECK_INT(report.totals.wall_us, (5 * HOUR_S + 10) * S);
    CHECK_INT(report.totals.active_us, 20 * S);
    CHECK_INT(report.findings.list.count, 0);
    CHECK_INT(report.graph.path.length_us, 20 * S);
    CHECK_INT(predict(&report, 1).wall_us, 40 * S);
    CHECK_INT(predict(&report, 2).wall_us, 20 * S);
    CHECK_INT(predict(&report, 2).peak_memory_bytes, 2 * GIB);
    report_free(&report);
}

TEST(one_path_on_two_hosts_is_two_files)
{
    struct report report;

    give_file(add_make("a", 0), 1, "/src/a.o", true);
    give_file(add_make("b", 20), 1, "/src/a.o", false);
    merge();
    report_make(&merged, &report);
    CHECK_INT(report.graph.first_edge[report.graph.steps.count], 0);
    CHECK_INT(report.graph.path.length_us, 10 * S);
    report_free(&report);
}

/* As cmake does, with `ninja -t restat`. */
TEST(the_path_goes_on_after_a_script_that_ends_with_an_empty_scheduler)
{
    struct build *script = add_make("a", 0);
    struct report report;

    script->programs.count = 0;
    add_program(script, NO_PROGRAM, 0, 10 * S, "sh configure");
    add_program(script, 0, 0, 7 * S, "cc -c check.c");
    add_program(script, 0, 8 * S, 9 * S, "ninja -t restat");
    add_make("a", 20);
    merge();
    report_make(&merged, &report);
    CHECK_INT(report.graph.path.length_us, 17 * S);
    report_free(&report);
}

TEST(a_kill_is_judged_by_the_counters_and_limit_of_its_own_host)
{
    struct report report;

    for (int i = 0; i < 2; i++) {
        struct build *build = add_make(i ? "small" : "large", i);

        build->status = 2;
        build->programs.items[0].status = 2;
        build->programs.items[1].ending = ENDING_SIGNAL;
        build->programs.items[1].status = SIGKILL;
        add_counter(build, COUNTER_CGROUP_MEMORY_OOM_KILLS, 0, i);
        add_counter(build, COUNTER_CGROUP_MEMORY_LIMIT, (double)((i ? 2 : 64) * GIB), 0);
    }
    merge();
    report_make(&merged, &report);
    CU_ASSERT_FATAL(report.findings.list.count == 2);

    const struct finding *found = report.findings.list.items;
    CHECK_TEXT(found[0].kind, "failed_step");
    CHECK_TEXT(found[1].kind, "oom_kill");
    CU_ASSERT(strstr(found[1].message, "on small") && strstr(found[1].message, "limit is 2.0 GiB"));
    CHECK_INT(build_host_of(&merged, report.graph.steps.items[found[1].step].first), 1);
    report_free(&report);
}

TEST(step_keys_do_not_depend_on_checkouts_or_on_which_shard_starts_first)
{
    for (int first = 0; first < 2; first++) {
        struct pool pool = {0};
        struct steps steps;

        for (int shard = 0; shard < 2; shard++) {
            struct build *build = add_make(shard ? "x" : "y", shard != first);
            const char *folder = shard == first ? "/here" : "/there/too";

            build_set_metadata(build, "shard", shard ? "2" : "1");
            for (size_t i = 0; i < build->programs.count; i++)
                build->programs.items[i].cwd = folder;
            give_file(build, 1, pool_printf(&pool, "%s/lib/%d.o", folder, shard), true);
        }
        merge();
        steps_find(&merged, &steps);

        const char *const *keys = step_keys_find(&merged, &steps, &pool).keys;
        CHECK_TEXT(keys[first ? 2 : 0], "lib/0.o");
        CHECK_TEXT(keys[first ? 3 : 1], "$ cc -c b.c");
        CHECK_TEXT(keys[first ? 0 : 2], "lib/1.o");
        CHECK_TEXT(keys[first ? 1 : 3], "$ cc -c b.c#2");
        steps_free(&steps);
        pool_free(&pool);
    }
}

TEST(only_true_copies_count_once)
{
    add_make("a", 0);
    add_make("a", 0)->programs.items[1].user_us = S;
    build_set_metadata(add_make("a", 0), "shard", "2");
    add_make("a", 0);
    merge();
    CHECK_INT(merged.invocations.count, 3);
}

TEST(a_merge_that_is_cut_anywhere_adds_nothing_to_its_invocations)
{
    struct buffer text = {0};

    add_make("a", 0);
    add_make("b", 1);
    merge();
    write_text(&merged, &text);
    for (size_t size = (size_t)(strstr(text.data, "\"process_name") - text.data); size < text.size;
         size += 61) {
        CU_ASSERT_FATAL(read_text(text.data, size, &inputs[input_count++]));
        add_make("a", 0);
        add_make("b", 1);
        merge();
        CHECK_INT(merged.programs.count, 6);
        CU_ASSERT(merged.invocations.count == 2 && merged.complete);
    }
    buffer_free(&text);
    build_free(&merged);
}
