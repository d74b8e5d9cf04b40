#include "tests/unit/replay_scene.h"

TEST(cores_limit_what_computes_and_not_what_sleeps)
{
    static const struct {
        int64_t cpu_s;
        uint32_t jobs;
        double cores;
        int64_t wall_s;
    } cases[] = {
        {0, 1, 2, 120},  {0, 5, 2, 30},   {0, 32, 1, 10},    {10, 2, 2, 60},  {10, 6, 2, 60},
        {10, 6, 16, 20}, {20, 2, 2, 120}, {10, 1, 0.5, 240}, {20, 1, 1, 240}, {20, 2, 4, 60},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct scene scene;

        twelve_steps(&scene, "make", cases[i].cpu_s);
        struct prediction prediction = run(&scene, cases[i].jobs, cases[i].cores);
        CHECK_INT(prediction.wall_us, cases[i].wall_s * S);
        CHECK_INT(prediction.peak_memory_bytes, MIN_OF(cases[i].jobs, 12) * (100 * MIB));
        end(&scene);
    }
}

TEST(a_script_gains_nothing_from_jobs)
{
    struct scene scene;

    twelve_steps(&scene, "./configure", 10);
    CHECK_INT(run(&scene, 8, 8).wall_us, 120 * S);
    CHECK_INT(run(&scene, 8, 8).peak_memory_bytes, 100 * MIB);
    end(&scene);
}

TEST(recorded_jobs_come_from_the_command_or_else_from_what_ran)
{
    static const struct {
        const char *command;
        uint32_t jobs;
    } cases[] = {{"make -j7", 7},
                 {"ninja -j 9 all", 9},
                 {"make -j all", 2},
                 {"cargo build --jobs=5", 5},
                 {"ninja", 2},
                 {"make -j3 -j4", 4},
                 {"make -sj7", 7},
                 {"make -j7 -j all", 2},
                 {"make -j7 --jobserver-auth=3,4", 7},
                 {"make -Cobj4", 2},
                 {"go build -p 6 -pkgdir x", 6},
                 {"xargs -P3", 3}};

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct scene scene;

        begin(&scene, cases[i].command, 10);
        add(&scene, 0, 0, 10, 0);
        add(&scene, 0, 0, 10, 0);
        prepare(&scene);
        CHECK_INT(replay_as_recorded(scene.replay).jobs, cases[i].jobs);
        end(&scene);
    }
}

TEST(waits_for_a_core_are_taken_out)
{
    struct scene scene;

    begin(&scene, "make -j4", 20);
    for (int i = 0; i < 4; i++)
        add(&scene, 0, 0, 20, 10)->cpu_wait_us = 10 * S;
    prepare(&scene);
    CHECK_INT(run(&scene, 4, 2).wall_us, 20 * S);
    CHECK_INT(run(&scene, 4, 4).wall_us, 10 * S);
    CHECK_INT(run(&scene, 1, 2).wall_us, 40 * S);
    CHECK_INT(run(&scene, 1, 2).peak_memory_bytes, UNMEASURED);
    end(&scene);
}

TEST(start_up_dispatch_and_tail_are_kept)
{
    struct scene scene;

    begin(&scene, "make", 29);
    add(&scene, 0, 3, 13, 0);
    add(&scene, 0, 14, 24, 0);
    prepare(&scene);
    CHECK_INT(run(&scene, 1, 2).wall_us, 29 * S);
    CHECK_INT(run(&scene, 2, 2).wall_us, (3 + 1 + 10 + 5) * S);
    end(&scene);
}

TEST(a_wrapper_holds_no_slot_and_keeps_its_schedulers_in_order)
{
    struct scene scene;

    begin(&scene, "make", 40);
    add_program(&scene.build, 0, 0, 40 * S, "sh~-c~make -C a; make -C b");
    for (int64_t start_s = 0; start_s < 40; start_s += 20) {
        uint32_t make = (uint32_t)scene.build.programs.count;

        add_program(&scene.build, 1, start_s * S, (start_s + 20) * S, "make");
        add(&scene, make, start_s, start_s + 10, 0);
        add(&scene, make, start_s + 10, start_s + 20, 0);
    }
    prepare(&scene);
    CHECK_INT(replay_as_recorded(scene.replay).jobs, 1);
    CHECK_INT(run(&scene, 1, 2).wall_us, 40 * S);
    CHECK_INT(run(&scene, 2, 2).wall_us, 20 * S);
    CHECK_INT(run(&scene, 8, 2).wall_us, 20 * S);
    end(&scene);
}

/* Replaces the inferred edges. */
static void prepare_with(struct scene *scene, struct edge *edges, uint32_t *first_edge)
{
    scene->graph_with_edges = scene->graph;

    scene->graph_with_edges.edges = edges;
    scene->graph_with_edges.first_edge = first_edge;
    replay_free(scene->replay);
    scene->replay = replay_prepare(&scene->graph_with_edges);
}

TEST(a_step_waits_for_its_input_less_the_overlap)
{
    for (int64_t overlap_s = 0; overlap_s <= 4; overlap_s += 4) {
        struct edge edge = {0, EVIDENCE_FILE, overlap_s * S};
        uint32_t *first_edge = (uint32_t[]){0, 0, 1};
        struct scene scene;

        begin(&scene, "cargo build", 20);
        add(&scene, 0, 0, 10, 0);
        add(&scene, 0, 10, 20, 0);
        prepare(&scene);
        prepare_with(&scene, &edge, first_edge);
        CHECK_INT(run(&scene, 1, 2).wall_us, 20 * S);
        CHECK_INT(run(&scene, 2, 2).wall_us, (20 - overlap_s) * S);
        end(&scene);
    }
}

TEST(a_step_can_be_made_urgent_or_shorter)
{
    struct replay_options options = {.jobs = 2, .cores = 2};
    struct scene scene;

    begin(&scene, "make -j2", 30);
    add(&scene, 0, 0, 10, 10);
    add(&scene, 0, 0, 10, 10);
    add(&scene, 0, 10, 30, 20);
    prepare(&scene);
    CHECK_INT(replay_run(scene.replay, &options).wall_us, 30 * S);
    options.saved_us = (const int64_t[]){0, 0, 5 * S};
    CHECK_INT(replay_run(scene.replay, &options).wall_us, 25 * S);
    options.saved_us = NULL;
    options.urgent = (const bool[]){false, false, true};
    CHECK_INT(replay_run(scene.replay, &options).wall_us, 20 * S);
    end(&scene);
}

TEST(peaks_that_do_not_meet_are_not_added)
{
    static const struct usage_point early[] = {{2 * S, 0, .rss_bytes = 90},
                                               {8 * S, 0, .rss_bytes = 10}};
    static const struct usage_point late[] = {{12 * S, 0, .rss_bytes = 20},
                                              {18 * S, 0, .rss_bytes = 70}};
    struct scene scene;

    begin(&scene, "make", 20);
    for (int64_t i = 0; i < 2; i++) {
        struct program *program = add(&scene, 0, 10 * i, 10 * i + 10, 0);

        program->points = i == 0 ? early : late;
        program->point_count = 2;
    }
    prepare(&scene);
    CHECK_INT(run(&scene, 1, 2).peak_memory_bytes, 90);
    CHECK_INT(run(&scene, 2, 2).peak_memory_bytes, 110);
    end(&scene);
}

TEST(an_input_from_another_scheduler_orders_the_two_schedulers)
{
    struct edge edge = {0, EVIDENCE_FILE, 0};
    uint32_t *first_edge = (uint32_t[]){0, 0, 0, 0, 1};
    struct scene scene;

    begin(&scene, "make", 40);
    for (int64_t start_s = 0; start_s < 40; start_s += 20) {
        uint32_t make = (uint32_t)scene.build.programs.count;

        add_program(&scene.build, 0, start_s * S, (start_s + 20) * S, "make");
        add(&scene, make, start_s, start_s + 15, 0);
        add(&scene, make, start_s + 15, start_s + 20, 0);
    }
    prepare(&scene);
    CU_ASSERT_EQUAL_FATAL(scene.graph.steps.count, 4);
    CHECK_INT(run(&scene, 8, 2).wall_us, 15 * S);
    prepare_with(&scene, &edge, first_edge);
    CHECK_INT(run(&scene, 8, 2).wall_us, 30 * S);
    end(&scene);
}

TEST(a_wait_beside_a_sleep_does_not_shorten_it)
{
    struct scene scene;

    begin(&scene, "make", 20);
    add_program(&scene.build, 0, 0, 20 * S, "sh~-c~work | work");
    add(&scene, 1, 0, 20, 1)->cpu_wait_us = 6 * S;
    add(&scene, 1, 0, 20, 0)->cpu_wait_us = 1 * S;
    prepare(&scene);
    CHECK_INT(run(&scene, 1, 2).wall_us, 19 * S);
    end(&scene);
}

TEST(make_comes_back_to_a_skipped_target_last_and_ninja_at_once)
{
    struct edge edge = {0, EVIDENCE_FILE, 0};
    uint32_t *first_edge = (uint32_t[]){0, 0, 1, 1, 1, 1};

    for (int is_make = 0; is_make < 2; is_make++) {
        struct scene scene;

        begin(&scene, is_make ? "make -j1" : "ninja -j1", 70);
        add(&scene, 0, 0, 10, 0);
        add(&scene, 0, 10, 40, 0);
        for (int64_t start_s = 40; start_s < 70; start_s += 10)
            add(&scene, 0, start_s, start_s + 10, 0);
        prepare(&scene);
        prepare_with(&scene, &edge, first_edge);
        CHECK_INT(run(&scene, 2, 2).wall_us, (is_make ? 50 : 40) * S);
        end(&scene);
    }
}

/* Adds steps of 10 s that sleep, in rounds of `width`. */
static void add_rounds(struct scene *scene, uint32_t parent, int64_t start_s, int count, int width)
{
    for (int i = 0; i < count; i++) {
        int64_t from_s = start_s + 10 * (int64_t)(i / width);

        add(scene, parent, from_s, from_s + 10, 0);
    }
}

TEST(a_pool_limits_its_own_steps_and_no_others)
{
    struct scene scene;

    begin(&scene, "ninja -j1", 80);
    add_rounds(&scene, 0, 0, 8, 1);
    declare(&scene, 0, 1, JOBS_FROM_OPTION, GRAPH_DECLARED);
    *ARRAY_PUSH(&scene.build.declared.pools) = (struct job_pool){"link", 2};
    for (uint32_t i = 1; i <= 8; i++)
        declared_add_target(&scene.build.declared,
                            (struct target){i, .pool = i <= 6 ? 0 : NO_JOB_POOL});
    prepare(&scene);
    CHECK_INT(run(&scene, 1, 2).wall_us, 80 * S);
    CHECK_INT(run(&scene, 3, 2).wall_us, 30 * S);
    CHECK_INT(run(&scene, 64, 2).wall_us, 30 * S);
    CHECK_INT(is_reliable_at(&scene, 64), true);
    end(&scene);
}

TEST(the_recorded_jobs_and_cores_are_those_that_the_scheduler_had)
{
    struct scene scene;

    begin(&scene, "make", 10);
    add_rounds(&scene, 0, 0, 2, 2);
    declare(&scene, 0, 6, JOBS_FROM_VARIABLE, GRAPH_NOT_READ);
    scene.build.declared.schedulers.items[0].cores = 1;
    prepare(&scene);
    CHECK_INT(replay_as_recorded(scene.replay).jobs, 6);
    CHECK_INT((int64_t)replay_as_recorded(scene.replay).cores, 1);
    end(&scene);
}

TEST(a_nested_scheduler_shares_the_slots_or_keeps_its_own_limit)
{
    static const struct {
        const char *outer;
        enum jobs_source outer_source, source;
        uint32_t jobs, width; /* of the inner one */
        uint32_t recorded;
        int64_t at_one_s, at_eight_s;
    } cases[] = {
        {"make -j2", JOBS_FROM_OPTION, JOBS_FROM_JOBSERVER, 2, 2, 2, 80, 10},
        {"make -j2", JOBS_FROM_OPTION, JOBS_FROM_OPTION, 1, 1, 2, 80, 80},
        {"make -j2", JOBS_FROM_OPTION, JOBS_BY_DEFAULT, 1, 1, 2, 80, 80},
        {"make -j1", JOBS_FROM_OPTION, JOBS_FROM_OPTION, 4, 4, 1, 20, 20},
        {"make", JOBS_BY_DEFAULT, JOBS_BY_DEFAULT, 1, 1, 1, 80, 10},
        {"make", JOBS_BY_DEFAULT, JOBS_FROM_OPTION, 4, 4, 4, 80, 10},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        int64_t end_s = 80 / cases[i].width;
        struct scene scene;

        begin(&scene, cases[i].outer, end_s);
        add_program(&scene.build, 0, 0, end_s * S, "make -C lib");
        add_rounds(&scene, 1, 0, 8, (int)cases[i].width);
        declare(&scene, 0, cases[i].outer_source == JOBS_BY_DEFAULT ? 1 : cases[i].recorded,
                cases[i].outer_source, GRAPH_NOT_READ);
        declare(&scene, 1, cases[i].jobs, cases[i].source, GRAPH_DECLARED);
        prepare(&scene);
        CHECK_INT(replay_as_recorded(scene.replay).jobs, cases[i].recorded);
        CHECK_INT(run(&scene, 1, 2).wall_us, cases[i].at_one_s * S);
        CHECK_INT(run(&scene, 8, 2).wall_us, cases[i].at_eight_s * S);
        CHECK_INT(is_reliable_at(&scene, 8), true);
        end(&scene);
    }
}

TEST(a_scheduler_that_holds_the_last_slot_does_not_stop_the_replay)
{
    struct edge edge = {0, EVIDENCE_FILE, 0};
    struct scene scene;

    begin(&scene, "make -j2", 20);
    add_program(&scene.build, 0, 0, 20 * S, "ninja -j4");
    add(&scene, 0, 0, 10, 0);
    add(&scene, 1, 10, 20, 0);
    prepare(&scene);
    prepare_with(&scene, &edge, (uint32_t[]){0, 0, 1});
    CHECK_INT(run(&scene, 1, 2).wall_us >= 20 * S, true);
    end(&scene);
}

/* A chain of three steps, and two long ones that start with its first. The old ninja also starts
 * two short steps while the second of the chain is ready. */
TEST(ninja_starts_the_longest_chain_first_unless_it_was_seen_not_to)
{
    for (int is_old = 0; is_old < 2; is_old++) {
        struct scene scene;

        begin(&scene, "ninja -j3", 50);
        add_access(&scene.build, add(&scene, 0, 0, 10, 0), ACCESS_WRITE, "/a");
        add(&scene, 0, 0, 30, 0);
        add(&scene, 0, 0, 30, 0);
        for (int64_t start_s = 10; is_old && start_s < 20; start_s += 5)
            add(&scene, 0, start_s, start_s + 5, 0);
        for (int64_t i = 0; i < 2; i++) {
            int64_t start_s = (is_old ? 20 : 10) + 10 * i;
            struct program *step = add(&scene, 0, start_s, start_s + 10 + 10 * i, 0);

            add_access(&scene.build, step, ACCESS_READ, i == 0 ? "/a" : "/b");
            add_access(&scene.build, step, ACCESS_WRITE, i == 0 ? "/b" : "/c");
        }
        scene.build.programs.items[0].end_us = scene.build.end_us = (is_old ? 50 : 40) * S;
        prepare(&scene);
        CHECK_INT(run(&scene, 2, 2).wall_us, (is_old ? 70 : 50) * S);
        end(&scene);
    }
}

TEST(the_order_of_its_first_steps_shows_an_old_ninja)
{
    struct scene scene;

    begin(&scene, "ninja -j3", 40);
    add(&scene, 0, 0, 30, 0);
    add(&scene, 0, 0, 30, 0);
    add_access(&scene.build, add(&scene, 0, 0, 10, 0), ACCESS_WRITE, "/a");
    add_access(&scene.build, add(&scene, 0, 10, 40, 0), ACCESS_READ, "/a");
    prepare(&scene);
    CHECK_INT(run(&scene, 2, 2).wall_us, 70 * S);
    end(&scene);
}

static struct program *add_sampled(struct scene *scene, int64_t start_s, const char *exe,
                                   struct usage_point *point)
{
    struct program *program = add(scene, 0, start_s, start_s + 10, 0);

    point->time_us = (start_s + 5) * S;
    point->rss_bytes = (point->data_kib + point->code_kib) * KIB;
    program->exe = exe;
    program->points = point;
    program->point_count = 1;
    return program;
}

TEST(code_counts_once_and_only_while_its_program_runs)
{
    struct usage_point points[] = {{.data_kib = 30, .code_kib = 10},
                                   {.data_kib = 30, .code_kib = 10},
                                   {.data_kib = 1, .code_kib = 50}};
    struct scene scene;

    begin(&scene, "make", 30);
    add_sampled(&scene, 0, "cc1", &points[0]);
    add_sampled(&scene, 10, "cc1", &points[1]);
    add_sampled(&scene, 20, "ar", &points[2]);
    prepare(&scene);
    CHECK_INT(run(&scene, 1, 2).peak_memory_bytes, 51 * KIB);
    CHECK_INT(run(&scene, 2, 2).peak_memory_bytes, 70 * KIB);
    CHECK_INT(run(&scene, 3, 2).peak_memory_bytes, 121 * KIB);
    end(&scene);
}

TEST(a_peak_that_the_samples_missed_is_reached)
{
    struct usage_point point = {.data_kib = 5, .code_kib = 10};
    struct scene scene;

    begin(&scene, "make", 10);
    add_sampled(&scene, 0, "ld", &point)->max_rss_bytes = 90 * KIB;
    prepare(&scene);
    CHECK_INT(run(&scene, 1, 2).peak_memory_bytes, 90 * KIB);
    end(&scene);
}
