#include "cli/answers/findings/oom_evidence.h"

#include "cli/answers/holders.h"
#include "shared/model/counter_names.h"

#include <signal.h>

/* The kernel counts a kill before the victim has freed its memory and been waited for. */
#define SLOWEST_DEATH_US (2 * US_PER_S)

static int64_t largest_seen_bytes(const struct program *program)
{
    int64_t bytes = program->max_rss_bytes;

    for (uint32_t i = 0; i < program->point_count; i++)
        bytes = MAX_OF(bytes, program->points[i].rss_bytes);
    return bytes;
}

/* By how much a count rose in time to explain this death. */
static double rise_around(const struct build *build, const char *name,
                          const struct program *program)
{
    const struct counter *count = build_find_counter(build, name);
    double total = 0;

    for (size_t i = 1; count && i < count->points.count; i++) {
        const struct counter_point *before = &count->points.items[i - 1], *after = before + 1;

        if (after->value > before->value && after->time_us >= program->start_us &&
            before->time_us <= program->end_us &&
            program->end_us <= after->time_us + SLOWEST_DEATH_US)
            total += after->value - before->value;
    }
    return total;
}

bool kill_counted_by_machine(const struct build *build, const struct program *program)
{
    return rise_around(build, COUNTER_MEMORY_OOM_KILLS, program) > 0;
}

/* A cgroup counts its processes' kills whichever limit caused them, even the machine's. So if its
 * count stood still, the victim was a neighbour, unless the count is missing or incomplete. */
static bool cgroup_counts_all_kills(const struct build *build, const struct program *program)
{
    const struct counter *children =
        build_find_counter(build, COUNTER_CGROUP_MEMORY_UNCOUNTED_CHILDREN);

    return build_find_counter(build, COUNTER_CGROUP_MEMORY_OOM_KILLS) &&
           counter_at(children, program->end_us, 0) <= 0 &&
           counter_at(children, program->end_us + SLOWEST_DEATH_US, 0) <= 0;
}

static void mark_explained(struct finding_context *context, uint32_t program)
{
    if (context->steps->of_program[program] != NO_STEP)
        context->explained[context->steps->of_program[program]] = true;
}

static bool died_of_sigkill(const struct program *program)
{
    return program->ending == ENDING_SIGNAL && program->status == SIGKILL;
}

/* Others may be killed in the victim's wake. The kernel chooses the largest. */
static bool find_victim(struct finding_context *context, struct kill *kill)
{
    const struct build *build = context->build;
    double most_counted = 0;

    for (uint32_t i = 0; i < build->programs.count; i++) {
        const struct program *program = &build->programs.items[i];

        if (!died_of_sigkill(program))
            continue;

        double here = rise_around(build, COUNTER_CGROUP_MEMORY_OOM_KILLS, program);
        double counted = here > 0 || cgroup_counts_all_kills(build, program)
                             ? here
                             : rise_around(build, COUNTER_MEMORY_OOM_KILLS, program);
        if (counted <= 0)
            continue;
        most_counted = MAX_OF(most_counted, counted);
        mark_explained(context, i);
        if (kill->victims++ == 0 || largest_seen_bytes(program) > kill->victim_bytes) {
            kill->victim = i;
            kill->victim_bytes = largest_seen_bytes(program);
            kill->time_us = MAX_OF(program->start_us, program->end_us - 1);
            kill->evidence = here > 0 ? KILL_IN_CGROUP : KILL_IN_MACHINE;
        }
    }
    kill->victims = (uint32_t)MIN_OF((double)kill->victims, most_counted);
    return kill->victims > 0;
}

/* The victim's peak is later than any sample, so it may be more than they show. */
static double held_by_build(const struct build *build, const struct kill *kill)
{
    return MAX_OF(counter_at(build_find_counter(build, COUNTER_BUILD_MEMORY), kill->time_us, 0),
                  (double)kill->victim_bytes);
}

static bool machine_was_full(const struct build *build, const struct kill *kill)
{
    const struct counter *available = build_find_counter(build, COUNTER_MEMORY_AVAILABLE);
    double machine_bytes = (double)build->host.machine_memory_bytes;
    bool was_full = held_by_build(build, kill) > machine_bytes * 0.8;

    for (int64_t ago_us = 0; ago_us <= SLOWEST_DEATH_US; ago_us += SLOWEST_DEATH_US / 20)
        was_full |=
            counter_at(available, kill->time_us - ago_us, machine_bytes) < machine_bytes / 10;
    return was_full && machine_bytes > 0;
}

static bool is_root(const struct build *build, uint32_t program)
{
    return build->programs.items[program].pid == build->programs.items[0].pid;
}

/* Version 2 counts at whose limit memory ran out. But after the root's death the launcher takes
 * the last sample, and it may be in another cgroup, with no limit. */
static bool counts_tell_the_cause(const struct build *build, const struct kill *kill)
{
    const struct counter *own = build_find_counter(build, COUNTER_CGROUP_MEMORY_OOMS);
    const struct counter *at_limit = build_find_counter(build, COUNTER_CGROUP_MEMORY_LIMIT_OOMS);

    if (kill->evidence != KILL_IN_CGROUP || !own)
        return false;
    if (!build_find_counter(build, COUNTER_CGROUP_MEMORY_LIMIT))
        return true;
    return at_limit && at_limit->points.count > 0 && own->points.count > 0 &&
           at_limit->points.items[at_limit->points.count - 1].time_us >=
               own->points.items[own->points.count - 1].time_us;
}

static enum kill_cause cause_by_counts(const struct build *build, const struct kill *kill)
{
    const struct program *victim = &build->programs.items[kill->victim];
    bool here_or_below = rise_around(build, COUNTER_CGROUP_MEMORY_OOMS, victim) > 0;

    if (rise_around(build, COUNTER_CGROUP_MEMORY_LIMIT_OOMS, victim) > 0)
        return here_or_below ? CAUSE_LIMIT : CAUSE_LIMIT_OF_OUTER;
    if (here_or_below)
        return CAUSE_HIDDEN_INSIDE;
    return machine_was_full(build, kill) ? CAUSE_MACHINE : CAUSE_HIDDEN_ABOVE;
}

static enum kill_cause cause_by_sizes(const struct build *build, const struct kill *kill,
                                      double limit)
{
    double machine_bytes = (double)build->host.machine_memory_bytes;
    double used =
        counter_at(build_find_counter(build, COUNTER_CGROUP_MEMORY_USED), kill->time_us, 0);
    bool was_full = machine_was_full(build, kill);
    bool could_bind = limit > 0 && (limit < machine_bytes || machine_bytes <= 0) &&
                      (!was_full || used >= limit * 0.9);

    /* Nobody is left in the cgroup to read its count when the root is the victim. */
    if (could_bind && (kill->evidence == KILL_IN_CGROUP || is_root(build, kill->victim) ||
                       MAX_OF(used, held_by_build(build, kill)) > limit / 2))
        return CAUSE_LIMIT;
    if (was_full)
        return CAUSE_MACHINE;
    if (kill->evidence == KILL_IN_MACHINE &&
        build_find_counter(build, COUNTER_CGROUP_MEMORY_OOM_KILLS))
        return CAUSE_HIDDEN_INSIDE;
    return CAUSE_UNKNOWN;
}

static void find_cause(const struct build *build, struct kill *kill)
{
    const struct counter *limits = build_find_counter(build, COUNTER_CGROUP_MEMORY_LIMIT);
    double limit = MAX_OF(counter_at(limits, kill->time_us, 0), 0);

    kill->cause = counts_tell_the_cause(build, kill) ? cause_by_counts(build, kill)
                                                     : cause_by_sizes(build, kill, limit);
    if (kill->cause == CAUSE_LIMIT || kill->cause == CAUSE_LIMIT_OF_OUTER)
        kill->limit_bytes = (int64_t)MIN_OF(limit, (double)(INT64_MAX / 2));
    else
        kill->limit_bytes =
            kill->cause == CAUSE_MACHINE ? build->host.machine_memory_bytes : UNMEASURED;
}

/* A kill of the whole cgroup takes the sampler with it, so no count shows it. A launcher outside
 * that cgroup still sees the root die, and the machine's count rise. */
static bool stopped_dead(const struct finding_context *context)
{
    const struct build *build = context->build;
    const struct program *root = &build->programs.items[context->steps->last_in_process[0]];

    if (build->complete)
        return died_of_sigkill(root) && kill_counted_by_machine(build, root);
    return !build->is_cut_short;
}

/* Whether most of the memory seen at that time was in programs that went on to exit. A root that
 * bypasses libc's exit leaves a trace without an end too, and may do so just after a large link. */
static bool was_given_back(const struct build *build, int64_t time_us)
{
    double exited_bytes = 0, other_bytes = 0;

    for (size_t i = 0; i < build->programs.count; i++) {
        const struct program *program = &build->programs.items[i];

        if (program->end_us < time_us || program->point_count == 0)
            continue;

        double bytes = (double)program->points[program->point_count - 1].rss_bytes;
        if (program->ending == ENDING_EXIT && program->status == 0)
            exited_bytes += bytes;
        else
            other_bytes += bytes;
    }
    return exited_bytes > other_bytes;
}

static bool find_kill_at_the_end(struct finding_context *context, struct kill *kill)
{
    const struct build *build = context->build;

    if (!stopped_dead(context) || !room_was_running_out(build, &kill->look) ||
        was_given_back(build, kill->look.time_us))
        return false;
    kill->evidence = KILL_AT_THE_END;
    kill->cause = kill->look.bound == BOUND_CGROUP ? CAUSE_LIMIT : CAUSE_MACHINE;
    kill->victim = NO_PROGRAM;
    kill->victim_bytes = UNMEASURED;
    kill->limit_bytes = kill->look.limit_bytes;
    kill->time_us = MIN_OF(kill->look.time_us, MAX_OF(build->end_us - 1, 0));
    for (uint32_t i = 0; i < build->programs.count; i++)
        if (died_of_sigkill(&build->programs.items[i]) &&
            build->programs.items[i].end_us >= kill->time_us)
            mark_explained(context, i);
    return true;
}

bool kill_find(struct finding_context *context, struct kill *kill)
{
    *kill = (struct kill){0};
    if (!find_victim(context, kill))
        return find_kill_at_the_end(context, kill);
    find_cause(context->build, kill);
    return true;
}
