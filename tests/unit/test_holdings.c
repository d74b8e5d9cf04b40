#include "cli/answers/holders.h"
#include "cli/answers/holdings.h"
#include "cli/answers/replay/replay.h"
#include "tests/unit/model_support.h"
#include "tests/unit/unit.h"

#define S US_PER_S

static struct build build;

static void begin(int64_t sampled_peak_mib)
{
    const struct counter_kind memory = {COUNTER_BUILD_MEMORY, "build", "bytes", true};

    build_init(&build);
    build.host.cores = 8;
    build.has_files = build.complete = true;
    build.end_us = 100 * S;
    add_program(&build, NO_PROGRAM, 0, 100 * S, "make");
    counter_add(build_add_counter(&build, &memory), 50 * S, (double)(sampled_peak_mib * MIB));
}

/* It is looked at once, a second after its start. */
static struct program *add(int64_t start_s, int64_t end_s, const char *command, uint32_t data_mib,
                           uint32_t code_mib)
{
    struct program *program = add_program(&build, 0, start_s * S, end_s * S, command);
    struct usage_point *point = pool_alloc(&build.pool, 1, sizeof *point);

    *point = (struct usage_point){(start_s + 1) * S, 0, (data_mib + code_mib) * MIB,
                                  data_mib * 1024, code_mib * 1024};
    program->points = point;
    program->point_count = 1;
    program->max_rss_bytes = point->rss_bytes;
    return program;
}

/* Frees the build. */
static void check_peak(int64_t peak_mib, int64_t largest_mib, int64_t all_holders_mib)
{
    struct totals totals = totals_of(&build);
    struct holder holders[8];
    struct steps steps;
    int64_t bytes = 0;

    steps_find(&build, &steps);
    for (size_t i = holders_at_peak(&build, &steps, &totals, holders, 8); i-- > 0;)
        bytes += holders[i].rss_bytes;
    CHECK_INT(totals.peak_memory_bytes, peak_mib * MIB);
    CHECK_INT(holders[0].rss_bytes, largest_mib * MIB);
    CHECK_INT(bytes, all_holders_mib * MIB);
    steps_free(&steps);
    build_free(&build);
}

TEST(runs_of_one_program_divide_its_code)
{
    begin(130);
    add(0, 100, "work a", 60, 20);
    add(0, 100, "work b", 30, 20);
    add(0, 100, "other", 10, 10);
    check_peak(130, 70, 130);
}

TEST(holders_are_scaled_to_the_peak_only_as_far_as_their_points_can_lag)
{
    begin(110);
    add(0, 100, "work a", 50, 0);
    add(0, 100, "work b", 50, 0);
    check_peak(110, 55, 110);

    begin(300);
    add(0, 100, "work a", 50, 0);
    check_peak(300, 50, 50);
}

TEST(a_peak_between_samples_adds_those_who_were_there_throughout)
{
    begin(200);
    add(0, 100, "steady", 200, 0);
    add(60, 70, "spike", 10, 0)->max_rss_bytes = 150 * MIB;
    add(40, 65, "left early", 5, 0);
    add(62, 90, "came late", 5, 0);
    check_peak(350, 200, 350);
}

TEST(a_peak_between_samples_counts_code_once_by_whatever_path_it_was_started)
{
    begin(100);
    add(0, 100, "/usr/bin/work", 10, 50);
    add(60, 70, "/usr/lib/work/work", 40, 70);
    check_peak(120, 110, 120);
}

TEST(a_forks_peak_is_not_added_to_its_parents_memory)
{
    begin(100);
    add(0, 100, "pool", 100, 0);

    struct program *fork = add(60, 70, "pool", 1, 0);
    fork->forked = true;
    fork->max_rss_bytes = 120 * MIB;
    check_peak(120, 120, 120);
}

TEST(a_replay_with_more_jobs_counts_their_code_once)
{
    struct graph graph;

    begin(50);
    for (int64_t i = 0; i < 4; i++)
        add(25 * i, 25 * i + 25, "work", 30, 20);
    graph_make(&build, &graph);

    struct replay *replay = replay_prepare(&graph);
    CHECK_INT(replay_run(replay, &(struct replay_options){.jobs = 1, .cores = 8}).peak_memory_bytes,
              50 * MIB);
    CHECK_INT(replay_run(replay, &(struct replay_options){.jobs = 4, .cores = 8}).peak_memory_bytes,
              140 * MIB);
    replay_free(replay);
    graph_free(&graph);
    build_free(&build);
}
