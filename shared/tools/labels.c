#include "shared/tools/labels.h"

#include "shared/base/clock.h"
#include "shared/tools/declared/declarations.h"
#include "shared/tools/declared/reading.h"
#include "shared/tools/tool_table.h"

#include <stdlib.h>

/* Names are keys, so even the shortest build has time for them. */
#define LEAST_BUDGET_US (100 * US_PER_MS)

struct family {
    const struct toolchain *toolchain;
    uint32_t scheduler;
    ARRAY(uint32_t) children;
};

void labels_read(struct build *build)
{
    int64_t budget_us = MAX_OF(declarations_budget_us(build), LEAST_BUDGET_US);
    bool *has_children = mem_alloc(build->programs.count, sizeof *has_children);
    ARRAY(struct family) families = {0};
    struct map family_by_scheduler = {0};

    for (uint32_t i = 0; i < build->programs.count; i++) {
        uint32_t parent = build->programs.items[i].parent;

        if (parent >= i || build->programs.items[i].in_place)
            continue;

        const struct toolchain *toolchain =
            has_children[parent] ? NULL
                                 : tool_of_program(&build->programs.items[parent]).tool->toolchain;
        has_children[parent] = true;
        if (toolchain && toolchain->label_children) {
            map_put(&family_by_scheduler, parent, (uint32_t)families.count);
            *ARRAY_PUSH(&families) = (struct family){toolchain, .scheduler = parent};
        }

        uint32_t family = map_get(&family_by_scheduler, parent);
        if (family < families.count)
            *ARRAY_PUSH(&families.items[family].children) = i;
    }

    int64_t deadline_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) + budget_us * NS_PER_US;
    for (size_t i = 0; i < families.count; i++) {
        const struct family *family = &families.items[i];
        const struct program *scheduler = &build->programs.items[family->scheduler];
        struct reading reading = {reading_load_file, deadline_ns, .folder = scheduler->cwd};

        if (reading.folder)
            family->toolchain->label_children(build, scheduler, family->children.items,
                                              family->children.count, &reading);
        pool_free(&reading.pool);
        free(family->children.items);
    }
    free(families.items);
    map_free(&family_by_scheduler);
    free(has_children);
}
