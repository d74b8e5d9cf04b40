#include "cli/answers/report/program_totals.h"

#include "shared/graph/own_time.h"
#include "shared/tools/naming.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int compare_totals(const void *left, const void *right)
{
    const struct program_total *a = left;
    const struct program_total *b = right;

    return a->cpu_us != b->cpu_us ? COMPARE(b->cpu_us, a->cpu_us) : strcmp(a->name, b->name);
}

/* The list's own pool has nothing else, so a name's index there is its index in the list. */
static struct program_total *find_total(struct program_totals *programs, const char *name)
{
    uint32_t index = pool_intern_index(&programs->names, name);

    if (index == programs->count)
        *ARRAY_PUSH(programs) = (struct program_total){
            .name = programs->names.interned.items[index], .max_rss_bytes = UNMEASURED};
    return &programs->items[index];
}

/* Each program's own time, with its wait for a core. */
static double *find_own_times(const struct build *build, const struct steps *steps)
{
    double *weights_us = mem_alloc(build->programs.count, sizeof *weights_us);
    float *own_us = own_times_find(build, steps);

    for (size_t i = 0; i < build->programs.count; i++)
        weights_us[i] =
            fmax(own_us[i] + (double)MAX_OF(build->programs.items[i].cpu_wait_us, 0), 1);
    free(own_us);
    return weights_us;
}

/* A step's weighted time is shared among its programs by their own time, so that the assembler
 * gets its part and the driver that waits for it gets next to none. */
static double *weigh_programs(const struct build *build, const struct steps *steps)
{
    size_t count = build->programs.count;
    double *weights_us = find_own_times(build, steps);
    double *sums_us = mem_alloc(steps->count, sizeof *sums_us);

    for (size_t i = 0; i < count; i++)
        if (steps->of_program[i] != NO_STEP)
            sums_us[steps->of_program[i]] += weights_us[i];
    for (size_t i = 0; i < count; i++) {
        uint32_t step = steps->of_program[i];

        weights_us[i] *=
            step == NO_STEP ? 0 : (double)steps->items[step].weighted_us / sums_us[step];
    }
    free(sums_us);
    return weights_us;
}

void program_totals_find(const struct build *build, const struct steps *steps,
                         struct program_totals *programs)
{
    struct buffer name = {0};
    double *weights_us = weigh_programs(build, steps);

    for (size_t i = 0; i < build->programs.count; i++) {
        const struct program *program = &build->programs.items[i];

        buffer_truncate(&name, 0);
        naming_add_tool(&name, program);

        struct program_total *total = find_total(programs, buffer_text(&name));
        total->count += !program->forked;
        total->cpu_us += program_cpu_us(program);
        if (steps->of_program[i] == NO_STEP)
            total->scheduling_us += program_cpu_us(program);
        total->max_rss_bytes = MAX_OF(total->max_rss_bytes, program->max_rss_bytes);
        total->weighted_us += llround(weights_us[i]);
    }
    mem_sort(programs->items, programs->count, sizeof *programs->items, compare_totals);
    free(weights_us);
    buffer_free(&name);
}
