#include "shared/merge/invocation_view.h"

#include <stdlib.h>

static void add_declared(struct invocation_view *view, const struct build *build)
{
    if (build->declared.schedulers.count == 0)
        return;

    uint32_t *places = mem_alloc(build->programs.count, sizeof *places);
    for (size_t i = 0; i < build->programs.count; i++)
        places[i] = NO_PROGRAM;
    for (uint32_t i = 0; i < view->build.programs.count; i++)
        places[view->origins[i]] = i;
    declared_append(&view->build.declared, &build->declared, places, &view->pool);
    free(places);
}

void invocation_view_open(struct invocation_view *view, const struct build *build,
                          size_t invocation)
{
    const struct invocation *source = &build->invocations.items[invocation];

    *view = (struct invocation_view){.build = source->own};
    view->build.files = build->files;
    view->build.accesses = build->accesses;
    view->build.read_sets = build->read_sets;
    view->origins = pool_alloc(&view->pool, source->program_count, sizeof *view->origins);

    struct map index_by_origin = {0};
    for (uint32_t i = source->root; view->build.programs.count < source->program_count; i++) {
        struct program program = build->programs.items[i];

        if (program.invocation != invocation)
            continue;
        program_shift(&program, -source->start_us, &view->pool);
        program.invocation = 0;
        if (program.parent != NO_PROGRAM)
            program.parent = map_get(&index_by_origin, program.parent);
        map_put(&index_by_origin, i, (uint32_t)view->build.programs.count);
        view->origins[view->build.programs.count] = i;
        *ARRAY_PUSH(&view->build.programs) = program;
    }
    map_free(&index_by_origin);
    add_declared(view, build);
}

void invocation_view_close(struct invocation_view *view)
{
    free(view->build.programs.items);
    declared_free(&view->build.declared);
    pool_free(&view->pool);
}
