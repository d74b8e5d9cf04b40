/* How much memory each task of a plan holds as it goes. */
#include "cli/answers/holdings.h"
#include "cli/answers/replay/replay_plan.h"
#include "shared/base/ranking.h"

#include <stdlib.h>

/* No program is larger, and sums of this cannot overflow. */
#define MAX_RSS_BYTES (1024 * GIB)
/* A peak that no sample saw lasts for one part in this many of the time after the last sample. */
#define UNSEEN_PEAK_PART 16

struct change {
    uint32_t unit, code;
    int64_t time_us;
    int64_t bytes;
    int32_t users; /* of that code */
};

/* What a unit holds, as far as the changes have been applied. */
struct holder {
    struct held held;
    int32_t code_users[MAX_CODES];
};

struct changes {
    ARRAY(struct change) list;
    size_t next;
    struct map code_sizes; /* see holdings_code_sizes */
    struct map code_by_key;
};

static void hold(struct changes *changes, uint32_t unit, int64_t time_us, int64_t *held,
                 int64_t bytes)
{
    bytes = MIN_OF(bytes, MAX_RSS_BYTES);
    if (bytes < 0 || bytes == *held)
        return;
    *ARRAY_PUSH(&changes->list) = (struct change){unit, .time_us = time_us, .bytes = bytes - *held};
    *held = bytes;
}

/* Without its code; UNMEASURED if the samples came near to its peak. A fork's peak is mostly that
 * of the program it copied, for the instant before it calls exec or ends. */
static int64_t unseen_peak_bytes(const struct changes *changes, const struct program *program)
{
    if (program->forked || program->max_rss_bytes < 0)
        return UNMEASURED;
    for (uint32_t i = 0; i < program->point_count; i++)
        if (program->points[i].rss_bytes > program->max_rss_bytes / 4 * 3)
            return UNMEASURED;
    return MAX_OF(program->max_rss_bytes - holdings_code_bytes(&changes->code_sizes, program), 0);
}

/* A program that no sample caught is taken to be part of the way to its peak. */
static int64_t unsampled_bytes(const struct changes *changes, const struct program *program)
{
    int64_t peak_bytes = unseen_peak_bytes(changes, program);

    return peak_bytes < 0 ? UNMEASURED : peak_bytes / 3 * 2;
}

/* A point stands for the time that is nearer to it than to another. But pages that the program
 * took over from an older one were that one's until it ended. */
static int64_t begins_at_us(const struct usage_point *before, const struct usage_point *point)
{
    int64_t taken_over_bytes = holdings_data_bytes(point) - holdings_data_bytes(before) -
                               MAX_OF(point->rss_bytes - before->rss_bytes, 0);

    return taken_over_bytes > MIB ? point->time_us : before->time_us / 2 + point->time_us / 2;
}

static void add_program(struct changes *changes, uint32_t unit, const struct program *program)
{
    const struct usage_point *points = program->points;
    int64_t held = 0;
    int64_t last_seen_us = program->point_count > 0
                               ? MIN_OF(points[program->point_count - 1].time_us, program->end_us)
                               : program->start_us;

    hold(changes, unit, program->start_us, &held,
         program->point_count > 0 ? holdings_data_bytes(points)
                                  : unsampled_bytes(changes, program));
    for (uint32_t i = 1; i < program->point_count; i++)
        hold(changes, unit, MIN_OF(begins_at_us(&points[i - 1], &points[i]), program->end_us),
             &held, holdings_data_bytes(&points[i]));
    /* When it was is unknown, but most programs grow until they end. */
    hold(changes, unit, program->end_us - (program->end_us - last_seen_us) / UNSEEN_PEAK_PART,
         &held, unseen_peak_bytes(changes, program));
    hold(changes, unit, program->end_us, &held, 0);
}

/* Most of a scheduler's life lies between its tasks, so it holds its largest size throughout. */
static void add_scheduler(struct changes *changes, uint32_t unit, const struct program *program)
{
    int64_t held = 0, bytes = program->point_count > 0 ? 0 : unsampled_bytes(changes, program);

    for (uint32_t i = 0; i < program->point_count; i++)
        bytes = MAX_OF(bytes, holdings_data_bytes(&program->points[i]));
    if (program->ending != ENDING_EXEC)
        hold(changes, unit, program->start_us, &held, bytes);
}

/* Numbers the programs that have the most code. */
static void choose_codes(struct changes *changes, const struct build *build, struct plan *plan)
{
    struct ranking largest = {.limit = MAX_CODES};
    struct map offered = {0};

    for (uint32_t i = 0; changes->code_sizes.count > 0 && i < build->programs.count; i++) {
        const struct program *program = &build->programs.items[i];
        int64_t bytes = holdings_code_bytes(&changes->code_sizes, program);

        if (bytes > 0 && map_get(&offered, holdings_code_key(program)) == MAP_ABSENT) {
            map_put(&offered, holdings_code_key(program), i);
            ranking_offer(&largest, i, bytes);
        }
    }
    ranking_finish(&largest);
    for (uint32_t code = 0; code < largest.top.count; code++) {
        const struct program *program = &build->programs.items[largest.top.items[code].index];

        map_put(&changes->code_by_key, holdings_code_key(program), code);
        plan->code_bytes[code] = holdings_code_bytes(&changes->code_sizes, program);
    }
    ranking_free(&largest);
    map_free(&offered);
}

static void hold_code(struct changes *changes, uint32_t unit, const struct program *program,
                      bool lets_go)
{
    uint32_t code = changes->code_by_key.count > 0
                        ? map_get(&changes->code_by_key, holdings_code_key(program))
                        : MAP_ABSENT;

    if (code == MAP_ABSENT || program->end_us <= program->start_us)
        return;
    *ARRAY_PUSH(&changes->list) = (struct change){unit, code, program->start_us, .users = 1};
    if (lets_go)
        *ARRAY_PUSH(&changes->list) = (struct change){unit, code, program->end_us, .users = -1};
}

static int compare_changes(const void *left, const void *right)
{
    const struct change *a = left, *b = right;

    return a->unit != b->unit ? COMPARE(a->unit, b->unit) : COMPARE(a->time_us, b->time_us);
}

/* The next change if it is this unit's; else NULL. */
static const struct change *next_change(struct changes *changes, uint32_t unit)
{
    for (; changes->next < changes->list.count; changes->next++) {
        const struct change *change = &changes->list.items[changes->next];

        if (change->unit >= unit)
            return change->unit == unit ? change : NULL;
    }
    return NULL;
}

static void apply(const struct change *change, struct holder *holder)
{
    uint64_t bit = UINT64_C(1) << change->code;

    holder->held.data_bytes += change->bytes;
    holder->code_users[change->code] += change->users;
    holder->held.code =
        holder->code_users[change->code] > 0 ? holder->held.code | bit : holder->held.code & ~bit;
}

static void add_segments(struct plan *plan, struct task *task, struct changes *changes,
                         struct holder *holder)
{
    int64_t from_us = task->start_us;

    task->first_segment = plan->segments.count;
    do {
        const struct change *change;

        for (; (change = next_change(changes, task->unit)) && change->time_us <= from_us;
             changes->next++)
            apply(change, holder);
        int64_t to_us = change ? MIN_OF(change->time_us, task->end_us) : task->end_us;
        *ARRAY_PUSH(&plan->segments) = (struct segment){to_us - from_us, holder->held};
        task->segment_count++;
        from_us = to_us;
    } while (from_us < task->end_us);
}

void plan_add_memory(const struct build *build, struct plan *plan)
{
    struct changes changes = {.code_sizes = holdings_code_sizes(build)};
    struct holder holder = {0};

    choose_codes(&changes, build, plan);
    for (size_t i = 0; i < build->programs.count; i++) {
        const struct program *program = &build->programs.items[i];
        uint32_t unit = plan->unit_of_program[i];

        if (unit < plan->step_count)
            add_program(&changes, unit, program);
        else
            add_scheduler(&changes, unit, program);
        if (unit < plan->step_count || program->ending != ENDING_EXEC)
            hold_code(&changes, unit, program, unit < plan->step_count);
    }
    plan->has_memory = changes.list.count > 0;
    mem_sort(changes.list.items, changes.list.count, sizeof(struct change), compare_changes);
    for (uint32_t i = 0; i < plan->tasks.count; i++) {
        struct task *task = &plan->tasks.items[i];

        if (i == plan->units.items[task->unit].first_task)
            holder = (struct holder){0};
        add_segments(plan, task, &changes, &holder);
    }
    map_free(&changes.code_sizes);
    map_free(&changes.code_by_key);
    free(changes.list.items);
}
