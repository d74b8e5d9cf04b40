#include "cli/live/top_answer.h"

#include "cli/answers/common_keys.h"
#include "cli/answers/invocation_title.h"
#include "cli/live/blockage.h"
#include "shared/base/clock.h"
#include "shared/graph/idleness.h"

/* Samples cannot tell a shorter pause from work. */
#define LEAST_IDLE_US US_PER_S

struct running_step {
    const char *name, *blockage;
    int32_t pid;
    int64_t wall_us, cpu_us, idle_us, rss_bytes;
};

struct view {
    const struct followed_build *followed;
    int64_t wall_us;
    struct running_step *steps; /* the oldest first */
    size_t step_count;
};

static struct running_step describe_step(const struct view *view, const struct steps *steps,
                                         uint32_t index, struct pool *pool)
{
    const struct running *running = &view->followed->running;
    const struct build *build = &running->build;
    const struct step *step = &steps->items[index];
    const struct program *last = step_last_program(build, steps, index);
    struct running_step own = {
        .name = pool_intern(pool, step->name),
        .pid = last->pid,
        .wall_us = MAX_OF(view->wall_us - step->start_us, 0),
        .cpu_us = step->cpu_us,
        .idle_us = step_idle_us(build, steps, index),
    };

    for (uint32_t i = step->first; i != NO_PROGRAM; i = steps->next_program[i]) {
        const struct program *program = &build->programs.items[i];

        own.cpu_us += running->ended[i].cpu_us;
        own.idle_us = MAX_OF(MIN_OF(own.idle_us, build->end_us - running->ended[i].last_end_us), 0);
        if (program->ending == ENDING_UNFINISHED && program->point_count > 0)
            own.rss_bytes += program->points[program->point_count - 1].rss_bytes;
    }
    if (own.idle_us >= LEAST_IDLE_US) {
        /* An idle build's journal gains nothing until something stirs. */
        own.idle_us += view->wall_us - build->end_us;
        own.blockage = blockage_find(build, last);
    }
    return own;
}

static struct view view_of(const struct followed_build *followed, struct pool *pool)
{
    const struct build *build = &followed->running.build;
    struct view view = {
        followed, .wall_us = MAX_OF(build->end_us,
                                    (clock_ns(CLOCK_REALTIME) - build->start_time_ns) / NS_PER_US)};
    struct steps steps;

    steps_find(build, &steps);
    view.steps = pool_alloc(pool, steps.count, sizeof *view.steps);
    for (uint32_t i = 0; i < steps.count; i++)
        if (!steps.items[i].wraps_scheduler)
            view.steps[view.step_count++] = describe_step(&view, &steps, i, pool);
    steps_free(&steps);
    return view;
}

static void fill_step(struct row *row, void *context, size_t index)
{
    const struct running_step *step = &((const struct view *)context)->steps[index];

    row_add(row, "name", "step", value_text(step->name));
    row_add(row, "wall_s", "wall", value_duration(step->wall_us));
    row_add(row, "cpu_s", "CPU", value_duration(step->cpu_us));
    row_add(row, "rss_bytes", "memory",
            value_shown_as(value_bytes(step->rss_bytes), step->rss_bytes > 0 ? NULL : "-"));
    buffer_printf(row_scratch(row), "%d", step->pid);
    row_add(row, "pid", "pid", value_shown_as(value_count(step->pid), row->scratch.data));
    row_add(row, "idle_s", NULL, value_duration(step->idle_us));
    row_add(row, "blocked", NULL, value_text(step->blockage));

    struct buffer *state = row_scratch(row);
    if (step->idle_us >= LEAST_IDLE_US)
        buffer_printf(state, "no CPU for %s%s%s", units_duration(step->idle_us).text,
                      step->blockage ? ", " : "", step->blockage ? step->blockage : "");
    row_add(row, NULL, "state", value_text(state->size > 0 ? state->data : "at work"));
}

static void fill_build(struct row *row, void *context, size_t index)
{
    struct view *view = (struct view *)context + index;
    const struct running *running = &view->followed->running;
    const struct last_run *last = &view->followed->last_run;

    row_add_command(row, running->build.programs.items);
    row_add(row, "pid", NULL, value_count(running->build.programs.items->pid));
    row_add(row, "journal", NULL, value_text(view->followed->journal));
    row_add(row, "wall_s", NULL, value_duration(view->wall_us));
    row_add(row, "cpu_s", NULL, value_duration(running->cpu_us));
    row_add(row, "done_count", NULL, value_count((int64_t)running->done_count));
    if (last->is_known) {
        row_begin_object(row, "last_run");
        row_add(row, "wall_s", NULL, value_duration(last->wall_us));
        row_add(row, "cpu_s", NULL, value_duration(last->cpu_us));
        row_add(row, "step_count", NULL, value_count((int64_t)last->step_count));
        row_end(row);
    }
    row_begin_list(row, "running");
    for (size_t i = 0; i < view->step_count; i++) {
        row_begin_object(row, NULL);
        fill_step(row, view, i);
        row_end(row);
    }
    row_end(row);
}

static void add_build(struct answer *answer, struct view *view)
{
    const struct running *running = &view->followed->running;
    const struct last_run *last = &view->followed->last_run;
    const char *folder = running->build.programs.items->cwd;
    struct buffer command = {0};

    invocation_add_command(&command, &running->build, 0);
    answer_add_words(answer, BLOCK_HEADING, "%s   %s   %zu running · %s done · %s CPU",
                     buffer_text(&command), units_duration(view->wall_us).text, view->step_count,
                     units_count((int64_t)running->done_count).text,
                     units_duration(running->cpu_us).text);
    if (folder)
        answer_add_words(answer, BLOCK_CHART, "in %s", folder);
    if (last->is_known)
        answer_add_words(
            answer, BLOCK_CHART, "%s of the steps of its last run, which took %s with %s CPU",
            running->done_count > 0
                ? units_share((int64_t)running->done_count, (int64_t)last->step_count).text
                : "0%",
            units_duration(last->wall_us).text, units_duration(last->cpu_us).text);
    answer_add_table_for(
        answer, FOR_PRINT,
        (struct table){.count = view->step_count, .fill = fill_step, .context = view});
    buffer_free(&command);
}

void top_answer(struct answer *answer, const struct followed *followed)
{
    struct view *views = pool_alloc(&answer->pool, followed->builds.count, sizeof *views);
    size_t count = 0;

    for (size_t i = 0; i < followed->builds.count; i++) {
        if (followed->builds.items[i]->running.build.programs.count == 0)
            continue;
        views[count] = view_of(followed->builds.items[i], &answer->pool);
        add_build(answer, &views[count++]);
    }
    if (count == 0)
        answer_add_words(answer, BLOCK_PARAGRAPH, "No traced build of yours is running.");
    answer_add_table_for(
        answer, FOR_SCRIPTS,
        (struct table){"builds", .count = count, .fill = fill_build, .context = views});
}
