/* Builds that were stopped from outside, and steps that sat without using the CPU. */
#include "cli/answers/findings/context.h"
#include "shared/base/ranking.h"
#include "shared/base/stop_signals.h"
#include "shared/graph/idleness.h"
#include "shared/tools/naming.h"

#include <signal.h>

/* A step that went on to end well must have been idle for longer. */
#define STALL_US (2 * US_PER_S)
#define PASSING_STALL_US (10 * US_PER_S)

enum {
    STALL_PERCENT = 10,
    MOST_NAMED = 3,
};

/* The signal by which somebody asked it to stop, or 0. */
static int stop_signal_of(enum ending ending, int status)
{
    int signal = ending_signal(ending, status);

    return signal_asks_to_stop(signal) ? signal : 0;
}

static bool was_cut_off(const struct finding_context *context, const struct step *step)
{
    const struct stop_request *stop = &context->stop;

    if (step->ending == ENDING_UNFINISHED || stop_signal_of(step->ending, step->status))
        return true;
    if (!stop->signal || step->start_us > stop->time_us)
        return false;
    /* A signal for the whole group may end a step before the request is seen. */
    if (step->ending != ENDING_EXIT || step->status != 0)
        return step->end_us >= stop->time_us - STALL_US;
    return step->end_us > stop->time_us;
}

/* Under a `timeout` that is part of the build, only the steps show it. */
static int find_signal(const struct finding_context *context)
{
    int signal = context->stop.signal;

    for (size_t i = 0; !signal && i < context->steps->count; i++) {
        const struct step *step = &context->steps->items[i];

        if (step->end_us >= context->build->end_us - STALL_US)
            signal = stop_signal_of(step->ending, step->status);
    }
    return signal;
}

static void add_running(struct buffer *out, const struct finding_context *context,
                        const struct ranking *longest, size_t count)
{
    for (size_t i = 0; i < longest->top.count; i++)
        buffer_printf(out, "%s%s (for %s)",
                      i == 0           ? ""
                      : i + 1 == count ? " and "
                                       : ", ",
                      context->steps->items[longest->top.items[i].index].name,
                      units_duration(longest->top.items[i].value - 1).text);
    if (count > longest->top.count)
        buffer_printf(out, " and %zu more", count - longest->top.count);
}

void find_cancellation(struct finding_context *context)
{
    const struct build *build = context->build;
    int signal = context->failed ? find_signal(context) : 0;
    int64_t stop_us = context->stop.time_us;
    struct ranking longest = {.limit = MOST_NAMED};
    struct buffer running = {0};
    size_t count = 0;

    if (context->findings->list.count > 0 || build->is_cut_short || (!signal && build->complete))
        return;
    for (size_t i = 0; i < context->steps->count; i++) {
        const struct step *step = &context->steps->items[i];

        if (step->wraps_scheduler || !was_cut_off(context, step) || step->start_us > stop_us ||
            step->end_us < stop_us - STALL_US)
            continue;
        ranking_offer(&longest, i, MIN_OF(step->end_us, stop_us) - step->start_us + 1);
        count++;
    }
    ranking_finish(&longest);
    add_running(&running, context, &longest, count);

    struct finding *finding = context_add(
        context, "cancelled", count > 0 ? (uint32_t)longest.top.items[0].index : NO_STEP,
        UNMEASURED, "The build was %s at %s, while %s ran.",
        signal == SIGINT    ? "interrupted (SIGINT, as by Ctrl-C)"
        : signal == SIGTERM ? "cancelled by SIGTERM"
        : signal == SIGHUP  ? "cancelled by SIGHUP"
                            : "killed",
        units_duration(stop_us).text, count > 0 ? buffer_text(&running) : "no step");
    finding->advice = signal == SIGINT ? "The trace has only the part that ran."
                                       : "Look for a timeout, or a job that was cancelled.";
    ranking_free(&longest);
    buffer_free(&running);
}

/* It is meant to wait, or waits for work that the trace does not show. */
static bool waits_by_design(const struct program *program)
{
    const struct tool *tool = tool_of_program(program).tool;

    return tool->work == WORK_SLEEP || tool->server || naming_is_scheduler(program);
}

void find_stalled_steps(struct finding_context *context)
{
    const struct steps *steps = context->steps;
    struct ranking longest = {.limit = MOST_OF_A_KIND};

    for (uint32_t i = 0; i < steps->count; i++) {
        const struct step *step = &steps->items[i];
        int64_t least_us = was_cut_off(context, step) || step->ending == ENDING_SIGNAL
                               ? STALL_US
                               : PASSING_STALL_US;

        if (step_wall_us(step) < least_us || step->nested_us > 0 ||
            (step->ending == ENDING_UNFINISHED && context->build->complete && !context->failed))
            continue;

        int64_t idle_us =
            MIN_OF(step_idle_us(context->build, steps, i), step_wall_us(step) - step->cpu_wait_us);
        const struct program *last = step_last_program(context->build, steps, i);

        /* Without samples, only its ending suggests that it was stuck. */
        if (idle_us >= least_us && context_matters(context, idle_us, STALL_PERCENT) &&
            !waits_by_design(last) && (last->point_count > 0 || least_us == STALL_US))
            ranking_offer(&longest, i, idle_us);
    }
    ranking_finish(&longest);
    for (size_t i = 0; i < longest.top.count; i++) {
        uint32_t index = (uint32_t)longest.top.items[i].index;
        const struct step *step = &steps->items[index];
        const struct program *last = step_last_program(context->build, steps, index);

        context_add(context, "stalled_step", index, step_weigh_us(step, longest.top.items[i].value),
                    "%s used no CPU for %s%s. Its innermost program %s %s (pid %d).", step->name,
                    step->ending == ENDING_UNFINISHED && context->build->is_cut_short ? "the last "
                                                                                      : "its last ",
                    units_duration(longest.top.items[i].value).text,
                    context->build->is_cut_short ? "is" : "was", last->name, last->pid)
            ->advice = "It waited for input, a lock or the network. While a build runs, `proctrace "
                       "top` shows for which.";
    }
    ranking_free(&longest);
}
