/* replay_scene: a build made by hand, ready to be replayed. */
#pragma once

#include "cli/answers/replay/replay_sweep.h"
#include "tests/unit/model_support.h"
#include "tests/unit/unit.h"

#define S US_PER_S

struct scene {
    struct build build;
    struct graph graph, graph_with_edges;
    struct replay *replay;
};

static inline void begin(struct scene *scene, const char *root, int64_t end_s)
{
    build_init(&scene->build);
    scene->build.host.cores = 2;
    scene->build.has_files = scene->build.complete = true;
    scene->build.end_us = end_s * S;
    add_program(&scene->build, NO_PROGRAM, 0, end_s * S, root);
}

static inline struct program *add(struct scene *scene, uint32_t parent, int64_t start_s,
                                  int64_t end_s, int64_t cpu_s)
{
    struct program *program = add_program(&scene->build, parent, start_s * S, end_s * S, "work");

    program->user_us = cpu_s * S;
    program->system_us = 0;
    return program;
}

static inline void prepare(struct scene *scene)
{
    graph_make(&scene->build, &scene->graph);
    scene->replay = replay_prepare(&scene->graph);
}

static inline struct prediction run(const struct scene *scene, uint32_t jobs, double cores)
{
    return replay_run(scene->replay, &(struct replay_options){.jobs = jobs, .cores = cores});
}

static inline void end(struct scene *scene)
{
    replay_free(scene->replay);
    graph_free(&scene->graph);
    build_free(&scene->build);
}

static inline void prepare_again(struct scene *scene)
{
    replay_free(scene->replay);
    graph_free(&scene->graph);
    prepare(scene);
}

/* In order of program. */
static inline void declare(struct scene *scene, uint32_t scheduler, uint32_t jobs,
                           enum jobs_source source, enum graph_state state)
{
    *ARRAY_PUSH(&scene->build.declared.schedulers) = (struct scheduler_facts){
        .program = scheduler, .jobs = {jobs, .source = source}, .graph = state};
}

/* Twelve steps of 10 s and 100 MiB, one after another. */
static inline void twelve_steps(struct scene *scene, const char *root, int64_t cpu_s)
{
    static struct usage_point points[12];

    begin(scene, root, 120);
    for (int64_t i = 0; i < 12; i++) {
        struct program *program = add(scene, 0, 10 * i, 10 * i + 10, cpu_s);

        points[i] = (struct usage_point){(10 * i + 5) * S, 0, .rss_bytes = 100 * MIB};
        program->points = &points[i];
        program->point_count = 1;
    }
    prepare(scene);
}

static inline struct doubts doubts_at(const struct scene *scene, uint32_t jobs)
{
    return replay_doubts(scene->replay, &(struct replay_options){.jobs = jobs, .cores = jobs});
}

static inline bool is_reliable_at(const struct scene *scene, uint32_t jobs)
{
    struct doubts doubts = doubts_at(scene, jobs);

    return !doubts_any(&doubts);
}
