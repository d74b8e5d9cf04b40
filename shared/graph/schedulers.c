#include "shared/graph/schedulers.h"

#include "shared/tools/tool.h"

struct job_limit scheduler_jobs(const struct graph *graph, uint32_t scheduler)
{
    const struct scheduler_facts *known =
        declared_find_scheduler(&graph->build->declared, scheduler);

    if (known && known->jobs.source != JOBS_UNKNOWN)
        return known->jobs;

    uint32_t asked = tool_jobs_asked(tool_of_program(&graph->build->programs.items[scheduler]));
    return (struct job_limit){asked, asked > 0 ? JOBS_FROM_OPTION : JOBS_UNKNOWN, NULL};
}

double scheduler_cores(const struct graph *graph, uint32_t scheduler)
{
    const struct scheduler_facts *known =
        declared_find_scheduler(&graph->build->declared, scheduler);
    double cores = build_origin(graph->build, scheduler)->host.cores;

    if (!known || known->cores == 0)
        return cores;
    return cores > 0 ? MIN_OF(cores, known->cores) : known->cores;
}

enum graph_state scheduler_graph_state(const struct graph *graph, uint32_t scheduler)
{
    const struct scheduler_facts *known =
        declared_find_scheduler(&graph->build->declared, scheduler);

    return known ? known->graph : GRAPH_NOT_READ;
}

uint32_t scheduler_pool_of(const struct graph *graph, uint32_t child)
{
    uint32_t target = map_get(&graph->target_by_program, child);

    return target == MAP_ABSENT ? NO_JOB_POOL : graph->build->declared.targets.items[target].pool;
}

const char *scheduler_target_name(const struct graph *graph, uint32_t child)
{
    uint32_t target = map_get(&graph->target_by_program, child);

    return target == MAP_ABSENT ? NULL : graph->build->declared.targets.items[target].name;
}
