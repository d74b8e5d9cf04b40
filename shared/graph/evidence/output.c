/* make does nothing else while it reads the output of a $(shell ...) call. So all that it starts
 * afterwards waits for the call, whatever the number of jobs. */
#include "shared/graph/inference.h"
#include "shared/tools/tool.h"

#include <stdlib.h>

/* The state is a map from a scheduler to its latest child, if that was such a call. */
static void visit_unit(void *state, struct inference *inference, struct visit *visit)
{
    struct map *call_by_scheduler = state;

    /* The roots of a merged build are under their host, which is no program. */
    if (!visit->parent || visit->parent->unit >= inference->build->programs.count)
        return;

    uint32_t scheduler = visit->parent->unit, call = map_get(call_by_scheduler, scheduler);
    bool is_call = inference->programs[visit->unit].piped &&
                   program_has_trait(&inference->programs[scheduler], TOOL_WAITS_ON_PIPE);

    if (call != MAP_ABSENT && call != scheduler)
        inference_add_last_steps(inference, call, visit->start_us, EVIDENCE_OUTPUT,
                                 &visit->barrier);
    if (is_call || call != MAP_ABSENT)
        map_put(call_by_scheduler, scheduler, is_call ? visit->unit : scheduler);
}

static void *open_state(const struct inference *inference)
{
    (void)inference;
    return mem_alloc(1, sizeof(struct map));
}

static void close_state(void *state)
{
    map_free(state);
    free(state);
}

const struct evidence_kind output_evidence = {"output", open_state, visit_unit, close_state};
