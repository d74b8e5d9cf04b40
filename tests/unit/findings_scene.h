/* findings_scene: a build made by hand, and its findings. Most take 100 s on two cores, so a second
 * is one percent. */
#pragma once

#include "cli/answers/findings/findings.h"
#include "shared/model/counter_names.h"
#include "tests/unit/model_support.h"
#include "tests/unit/unit.h"

#include <stdio.h>
#include <string.h>

#define S US_PER_S

static struct build build;
static int64_t seconds_at_stake[8]; /* by finding, of the last call to kinds() */
static char first_text[1024];       /* the message and advice of its first finding */

static inline struct program *add_under(uint32_t parent, int64_t start_s, int64_t end_s,
                                        const char *command)
{
    struct program *program = add_program(&build, parent, start_s * S, end_s * S, command);

    program->name = program->exe;
    program->cwd = "/src";
    program->pid = (int32_t)build.programs.count;
    program->ending = ENDING_EXIT;
    program->user_us = program->system_us = program->cpu_wait_us = 0;
    return program;
}

static inline void begin(const char *root)
{
    build_init(&build);
    build.host.cores = 2;
    build.host.machine_cores = 2;
    build.host.memory_bytes = build.host.machine_memory_bytes = 8 * GIB;
    build.has_files = build.complete = true;
    build.ending = ENDING_EXIT;
    add_under(NO_PROGRAM, 0, 100, root);
}

/* A step that computes throughout. With a NULL command, it is like no other. */
static inline struct program *add(int64_t start_s, int64_t end_s, const char *command)
{
    struct program *program =
        add_under(0, start_s, end_s,
                  command ? command : pool_printf(&build.pool, "work %zu", build.programs.count));

    program->user_us = (end_s - start_s) * S;
    return program;
}

/* Steps of 2 s, two at a time. The rest of each one's time is spent blocked. */
static inline void two_lanes(int64_t until_s, int64_t cpu_percent, int64_t queued_percent)
{
    begin("make -j2");
    for (int64_t i = 0; i < until_s; i++) {
        struct program *program = add(i / 2 * 2, i / 2 * 2 + 2, NULL);

        program->user_us = 2 * S * cpu_percent / 100;
        program->cpu_wait_us = 2 * S * queued_percent / 100;
    }
}

/* A counter that has `value` until that time, and then 0. */
static inline void count_until(const char *name, double value, int64_t until_s)
{
    struct counter *counter =
        build_add_counter(&build, &(struct counter_kind){name, "", "", false});

    for (int64_t s = 0; s <= 100; s++)
        counter_add(counter, s * S, s <= until_s ? value : 0);
}

static inline void count(const char *name, double value)
{
    count_until(name, value, 100);
}

/* The kinds found, in order. It frees the build. */
static inline const char *kinds(void)
{
    static char text[256];
    struct buffer joined = {0};
    struct graph graph;
    struct findings findings;

    graph_make(&build, &graph);
    findings_find(&graph, &findings);
    if (findings.list.count > 0)
        (void)snprintf(first_text, sizeof first_text, "%s %s", findings.list.items[0].message,
                       findings.list.items[0].advice);
    for (size_t i = 0; i < MIN_OF(findings.list.count, ARRAY_LEN(seconds_at_stake)); i++) {
        buffer_printf(&joined, "%s%s", i > 0 ? " " : "", findings.list.items[i].kind);
        seconds_at_stake[i] = (findings.list.items[i].saving_us + S / 2) / S;
        CU_ASSERT(findings.list.items[i].advice[0] != '\0');
    }
    (void)snprintf(text, sizeof text, "%s", buffer_text(&joined));
    buffer_free(&joined);
    findings_free(&findings);
    graph_free(&graph);
    build_free(&build);
    return text;
}
