/* Makes one tree of the programs, in order of start. */
#include "shared/assembly/processes.h"
#include "shared/model/sorting.h"

#include <stdlib.h>

#define UNRANKED UINT32_MAX
#define BEING_RANKED (UINT32_MAX - 1)

enum {
    MAX_GUESS_DISTANCE = 4096
};

struct place {
    int64_t start_us;
    uint32_t rank; /* parents come before their children */
    uint32_t program;
};

/* For a program whose parent came and went unseen. Only a silent program has such children, so the
 * last of those to have begun, of the ones still running, is the best guess. */
static uint32_t guess_ancestor(const struct build *build, uint32_t orphan, uint32_t root)
{
    const struct program *programs = build->programs.items;
    int64_t time_us = programs[orphan].start_us;

    for (uint32_t i = orphan; i-- > 0 && orphan - i < MAX_GUESS_DISTANCE;)
        if (!reported_itself(&programs[i]) && programs[i].start_us <= time_us &&
            programs[i].end_us >= time_us)
            return i;
    return root;
}

/* Returns the root's first program. */
static uint32_t find_parents(struct assembly *assembly)
{
    struct program *programs = assembly->build->programs.items;
    uint32_t root = process_at(assembly, 0)->program;

    while (programs[root].in_place)
        root = programs[root].parent;
    for (uint32_t i = 0; i < assembly->build->programs.count; i++) {
        if (programs[i].in_place)
            continue;

        const struct process *process = process_at(assembly, programs[i].parent);
        uint32_t parent = processes_program_at(assembly, process->parent, process->born_us);
        programs[i].orphan = parent == NO_PROGRAM && i != root;
        programs[i].parent =
            parent != NO_PROGRAM ? parent : guess_ancestor(assembly->build, i, root);
    }
    programs[root].parent = NO_PROGRAM;
    programs[root].start_us = 0;
    return root;
}

static void fit_under_parent(const struct build *build, struct program *program)
{
    const struct program *parent = &build->programs.items[program->parent];

    program->start_us = MIN_OF(MAX_OF(program->start_us, parent->start_us), build->end_us);
    program->end_us = MIN_OF(MAX_OF(program->end_us, program->start_us), build->end_us);
    if (program->forked) {
        program->exe = parent->exe;
        program->argv = parent->argv;
        program->argc = parent->argc;
    }
    if (program->forked || !program->cwd)
        program->cwd = parent->cwd;
}

/* A damaged journal can describe a loop, which is cut by hanging it from the root. */
static void rank_programs(struct build *build, uint32_t root, struct place *places)
{
    struct program *programs = build->programs.items;
    ARRAY(uint32_t) chain = {0};
    uint32_t next_rank = 1;

    for (uint32_t i = 0; i < build->programs.count; i++)
        places[i] = (struct place){0, i == root ? 0 : UNRANKED, i};
    programs[root].end_us = MIN_OF(programs[root].end_us, build->end_us);
    for (uint32_t i = 0; i < build->programs.count; i++) {
        for (uint32_t at = i; places[at].rank == UNRANKED; at = programs[at].parent) {
            places[at].rank = BEING_RANKED;
            *ARRAY_PUSH(&chain) = at;
            if (places[programs[at].parent].rank == BEING_RANKED) {
                programs[at].parent = root;
                programs[at].in_place = false;
            }
        }
        while (chain.count > 0) {
            uint32_t at = chain.items[--chain.count];

            fit_under_parent(build, &programs[at]);
            places[at] = (struct place){programs[at].start_us, next_rank++, at};
        }
    }
    free(chain.items);
}

static int by_start(const void *left, const void *right)
{
    const struct place *a = left, *b = right;

    return a->start_us != b->start_us ? COMPARE(a->start_us, b->start_us)
                                      : COMPARE(a->rank, b->rank);
}

static void move_programs(struct build *build, const struct place *places)
{
    uint32_t *destination = mem_alloc(build->programs.count, sizeof *destination);

    for (uint32_t i = 0; i < build->programs.count; i++)
        destination[places[i].program] = i;
    sorting_move_programs(build, destination);
    free(destination);
}

void tree_arrange(struct assembly *assembly)
{
    struct build *build = assembly->build;
    uint32_t root = find_parents(assembly);
    struct place *places = mem_alloc(build->programs.count, sizeof *places);

    rank_programs(build, root, places);
    mem_sort(places, build->programs.count, sizeof *places, by_start);
    move_programs(build, places);
    free(places);
}
