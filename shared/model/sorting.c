#include "shared/model/sorting.h"

#include "shared/model/profile_edit.h"

#include <stdlib.h>

#define ON_PATH UINT32_MAX

struct rank {
    int64_t start_us;
    uint32_t depth; /* from 1; 0 before it is known */
    uint32_t index;
};

static bool is_in_order(const struct build *build)
{
    for (size_t i = 0; i < build->programs.count; i++) {
        const struct program *program = &build->programs.items[i];

        if ((program->parent != NO_PROGRAM && program->parent >= i) ||
            (i > 0 && program->start_us < program[-1].start_us))
            return false;
    }
    return true;
}

/* Ranks a program and those of its ancestors that have no rank yet. `path` is scratch space. */
static void rank_lineage(struct build *build, uint32_t index, struct rank *ranks, uint32_t *path)
{
    struct program *programs = build->programs.items;
    size_t length = 0;

    for (; index != NO_PROGRAM && ranks[index].depth == 0; index = programs[index].parent) {
        ranks[index].depth = ON_PATH;
        path[length++] = index;
    }
    if (length > 0 && index != NO_PROGRAM && ranks[index].depth == ON_PATH) {
        programs[path[length - 1]].parent = NO_PROGRAM;
        build_warn(build, "some programs are their own ancestors, so the loops were cut");
    }
    while (length-- > 0) {
        struct program *program = &programs[path[length]];
        struct rank parent = {0};

        if (program->parent != NO_PROGRAM)
            parent = ranks[program->parent];
        if (program->start_us < parent.start_us) {
            program->start_us = parent.start_us;
            program->end_us = MAX_OF(program->end_us, parent.start_us);
            build_warn(build, "some programs start before their parents, and were moved");
        }
        ranks[path[length]] = (struct rank){program->start_us, parent.depth + 1, path[length]};
    }
}

static int compare_ranks(const void *left, const void *right)
{
    const struct rank *a = left, *b = right;

    if (a->start_us != b->start_us)
        return COMPARE(a->start_us, b->start_us);
    return a->depth != b->depth ? COMPARE(a->depth, b->depth) : COMPARE(a->index, b->index);
}

/* In place, because programs are most of a large build's memory. */
void sorting_move_programs(struct build *build, uint32_t *places)
{
    struct program *programs = build->programs.items;
    uint32_t count = (uint32_t)build->programs.count;

    profile_move_programs(&build->profile, places);
    declared_move_programs(&build->declared, places);
    for (uint32_t i = 0; i < count; i++)
        if (programs[i].parent != NO_PROGRAM)
            programs[i].parent = places[programs[i].parent];
    for (uint32_t i = 0; i < count; i++) {
        while (places[i] != i) {
            uint32_t place = places[i];
            struct program displaced = programs[place];

            programs[place] = programs[i];
            programs[i] = displaced;
            places[i] = places[place];
            places[place] = place;
        }
    }
}

void sorting_sort_programs(struct build *build)
{
    if (is_in_order(build))
        return;

    uint32_t count = (uint32_t)build->programs.count;
    struct rank *ranks = mem_alloc(count, sizeof *ranks);
    uint32_t *indexes = mem_alloc(count, sizeof *indexes);

    for (uint32_t i = 0; i < count; i++)
        rank_lineage(build, i, ranks, indexes);
    mem_sort(ranks, count, sizeof *ranks, compare_ranks);
    for (uint32_t i = 0; i < count; i++)
        indexes[ranks[i].index] = i;
    sorting_move_programs(build, indexes);
    free(ranks);
    free(indexes);
}

static int compare_times(const void *left, const void *right)
{
    const struct counter_point *a = left, *b = right;

    return COMPARE(a->time_us, b->time_us);
}

static void sort_points(struct counter *counter)
{
    struct counter_point *points = counter->points.items;
    bool sorted = true;

    /* Sorting could swap points of one time, of which the last is the one that holds. */
    for (size_t i = 1; i < counter->points.count; i++)
        sorted &= points[i - 1].time_us <= points[i].time_us;
    if (!sorted)
        mem_sort(points, counter->points.count, sizeof *points, compare_times);
}

void sorting_sort_counter(struct counter *counter)
{
    struct counter_point *points = counter->points.items;
    size_t count = counter->points.count;

    sort_points(counter);
    *counter = (struct counter){.kind = counter->kind};
    for (size_t i = 0; i < count; i++)
        counter_add(counter, points[i].time_us, points[i].value);
    free(points);
}
