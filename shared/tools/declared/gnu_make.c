/* GNU make's targets come from the journal, as the probe saw them inside make. What is left is to
 * say whether they are all there. */
#include "shared/tools/declared/readers.h"

/* Once it has remade its makefiles, make starts again in its own process. */
static void add_restart(struct run *run, uint32_t program)
{
    declared_add_target(run->declared, (struct target){program, .pool = NO_JOB_POOL});
    for (uint32_t i = 0; i < run->child_count; i++) {
        uint32_t target = map_get(run->recorded_targets, run->children[i]);

        if (target != MAP_ABSENT)
            declared_add_need(run->declared, target);
    }
}

enum graph_state gnu_make_read(struct run *run)
{
    uint32_t lines = 0, unknown = 0, restart = NO_PROGRAM;

    for (uint32_t i = 0; i < run->child_count; i++) {
        const struct program *child = run_child(run, i);

        if (map_get(run->recorded_targets, run->children[i]) != MAP_ABSENT)
            lines++;
        else if (child->in_place)
            restart = run->children[i];
        else if (!child->piped) /* which a $(shell) call is */
            unknown++;
    }
    if (lines == 0)
        return unknown > 0 ? GRAPH_NOT_READ : GRAPH_DECLARED;
    if (restart != NO_PROGRAM)
        add_restart(run, restart);
    return unknown > 0 ? GRAPH_PARTIAL : GRAPH_DECLARED;
}
