#include "cli/analysis/findings.h"

#include <stdlib.h>

void findings_find(const struct build *build, const struct steps *steps, const struct graph *graph,
                   const struct critical_path *path, struct findings *findings)
{
    (void)graph;
    (void)path;
    *findings = (struct findings){0};
    if (build->ending != ENDING_EXIT || build->status == 0)
        return;
    for (uint32_t i = (uint32_t)steps->count; i-- > 0;) {
        const struct step *step = &steps->items[i];

        if (step->ending != ENDING_EXIT || step->status == 0)
            continue;
        *ARRAY_PUSH(&findings->list) = (struct finding){
            "failed_step",
            pool_printf(&findings->pool, "%s failed with exit code %d.", step->name, step->status),
            "Run its command alone to see why.", UNMEASURED, i};
        return;
    }
}

void findings_free(struct findings *findings)
{
    free(findings->list.items);
    pool_free(&findings->pool);
    *findings = (struct findings){0};
}
