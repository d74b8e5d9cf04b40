#include "cli/analysis/findings.h"

#include "cli/analysis/findings/inquiry.h"

#include <stdlib.h>

/* There are only a few, and equals must keep their order. */
static void sort_by_time_at_stake(struct finding *items, size_t count)
{
    for (size_t i = 1; i < count; i++)
        for (size_t j = i; j > 0 && items[j].saving_us > items[j - 1].saving_us; j--) {
            struct finding swapped = items[j];

            items[j] = items[j - 1];
            items[j - 1] = swapped;
        }
}

void findings_find(const struct build *build, const struct steps *steps, const struct graph *graph,
                   const struct critical_path *path, struct findings *findings)
{
    struct inquiry inquiry;

    (void)path; /* replays give the gains, as they know of job slots too */

    *findings = (struct findings){0};
    if (build->programs.count == 0)
        return;
    inquiry_open(&inquiry, build, steps, graph, findings);

    /* Causes come before their symptoms, which they mark as explained. */
    find_oom_kill(&inquiry);
    find_failed_steps(&inquiry);

    size_t failures = findings->list.count;
    find_repeated_commands(&inquiry);
    find_sources_compiled_twice(&inquiry);
    /* The schedule of a build that stopped early says little about the whole one. */
    if (!inquiry.failed) {
        find_idle_cores(&inquiry);
        find_late_steps(&inquiry);
        find_serial_phases(&inquiry);
    }
    /* Last, so that a busy machine hides nothing that is wrong with the build itself. */
    find_machine_trouble(&inquiry);
    if (findings->list.count > failures)
        sort_by_time_at_stake(findings->list.items + failures, findings->list.count - failures);
    inquiry_close(&inquiry);
}

void findings_free(struct findings *findings)
{
    free(findings->list.items);
    pool_free(&findings->pool);
    *findings = (struct findings){0};
}
