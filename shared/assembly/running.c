#include "shared/assembly/running.h"

#include "shared/assembly/processes.h"
#include "shared/assembly/usage.h"
#include "shared/tools/naming.h"

#include <stdlib.h>
#include <string.h>

struct living {
    int64_t start_us;
    uint32_t program, process;
};

static const struct program *program_before(const struct assembly *assembly,
                                            const struct program *program)
{
    return program->in_place ? &assembly->build->programs.items[program->parent] : NULL;
}

static bool has_ended(const struct assembly *assembly, uint32_t process)
{
    const struct account *account = process_account(assembly, process);

    return !account || account->exited || account->gone;
}

/* That of its current program, beyond what the program has been charged. */
static int64_t open_cpu_us(const struct assembly *assembly, uint32_t process)
{
    const struct account *account = process_account(assembly, process);

    return account ? usage_cpu_us(usage_less(account->used, account->used_before)) : 0;
}

static int64_t process_cpu_us(const struct assembly *assembly, uint32_t process)
{
    int64_t cpu_us = open_cpu_us(assembly, process);

    for (const struct program *at = process_program(assembly, process); at;
         at = program_before(assembly, at))
        cpu_us += program_cpu_us(at);
    return assembly_bounded(cpu_us);
}

static void count_ended(struct running *running, const struct assembly *assembly, uint32_t process)
{
    const struct program *own = process_program(assembly, process);
    int64_t cpu_us = process_cpu_us(assembly, process);
    uint32_t parent = process_at(assembly, process)->parent;

    running->settled_cpu_us = assembly_bounded(running->settled_cpu_us + cpu_us);
    if (parent == NO_PROCESS || !own)
        return;

    const struct program *starter = process_program(assembly, parent);
    struct ended_below *tally = &running->tallies.items[parent];
    running->done_count +=
        (parent == 0 || (starter && !starter->forked && naming_is_scheduler(starter))) &&
        (own->forked || !naming_is_scheduler(own));
    tally->cpu_us =
        assembly_bounded(tally->cpu_us + cpu_us + running->tallies.items[process].cpu_us);
    tally->last_end_us =
        MAX_OF(tally->last_end_us, process_account(assembly, process)
                                       ? process_account(assembly, process)->last_seen_us
                                       : own->end_us);
}

/* Children come later than their parents, so going backwards adds them up first. */
static void settle(struct running *running, const struct assembly *assembly)
{
    size_t kept = 0;

    while (running->tallies.count < assembly->processes.count) {
        *ARRAY_PUSH(&running->unsettled) = (uint32_t)running->tallies.count;
        *ARRAY_PUSH(&running->tallies) = (struct ended_below){0};
    }
    for (size_t i = running->unsettled.count; i-- > 0;)
        if (has_ended(assembly, running->unsettled.items[i]))
            count_ended(running, assembly, running->unsettled.items[i]);
    for (size_t i = 0; i < running->unsettled.count; i++)
        if (!has_ended(assembly, running->unsettled.items[i]))
            running->unsettled.items[kept++] = running->unsettled.items[i];
    running->unsettled.count = kept;
}

static int compare_living(const void *left, const void *right)
{
    const struct living *a = left, *b = right;

    if ((a->process == 0) != (b->process == 0))
        return COMPARE(a->process, b->process);
    return a->start_us != b->start_us ? COMPARE(a->start_us, b->start_us)
                                      : COMPARE(a->program, b->program);
}

static void bring_up_to_date(struct build *build, const struct assembly *assembly, uint32_t process,
                             struct program *program)
{
    const struct account *account = process_account(assembly, process);
    struct usage_point *points = pool_alloc(&build->pool, account->points.count, sizeof *points);

    if (account->points.count > 0)
        memcpy(points, account->points.items, account->points.count * sizeof *points);
    program->points = points;
    program->point_count = (uint32_t)account->points.count;
    program->user_us = program_cpu_us(program) + open_cpu_us(assembly, process);
    program->system_us = 0;
    program->end_us = MAX_OF(build->end_us, program->start_us);
    program->ending = ENDING_UNFINISHED;
}

static void add_program(struct build *build, const struct assembly *assembly, struct living living,
                        struct map *indexes)
{
    const struct process *process = process_at(assembly, living.process);
    struct program program = assembly->build->programs.items[living.program];
    uint32_t parent =
        map_get(indexes, program.in_place
                             ? program.parent
                             : processes_program_at(assembly, process->parent, process->born_us));

    program.in_place &= parent != MAP_ABSENT;
    program.parent = build->programs.count == 0 ? NO_PROGRAM : parent == MAP_ABSENT ? 0 : parent;
    program.forked &= build->programs.count > 0;
    program.access_count = 0;
    program.reads = NO_READS;
    if (program.forked) {
        program.exe = build->programs.items[program.parent].exe;
        program.argv = build->programs.items[program.parent].argv;
        program.argc = build->programs.items[program.parent].argc;
    }
    if (living.program == process->program)
        bring_up_to_date(build, assembly, living.process, &program);
    map_put(indexes, living.program, (uint32_t)build->programs.count);
    *ARRAY_PUSH(&build->programs) = program;
}

void running_update(struct running *running, const struct assembly *assembly)
{
    struct build *build = &running->build;
    ARRAY(struct living) living = {0};
    struct map indexes = {0};

    settle(running, assembly);
    build_free(build);
    build_init(build);
    build->start_time_ns = assembly->build->start_time_ns;
    build->end_us = assembly->latest_us;
    running->output = assembly->facts.output;
    running->cpu_us = running->settled_cpu_us;
    for (size_t i = 0; i < running->unsettled.count && !has_ended(assembly, 0); i++) {
        uint32_t process = running->unsettled.items[i];

        running->cpu_us = assembly_bounded(running->cpu_us + process_cpu_us(assembly, process));
        for (const struct program *at = process_program(assembly, process); at;
             at = program_before(assembly, at))
            *ARRAY_PUSH(&living) = (struct living){
                at->start_us, (uint32_t)(at - assembly->build->programs.items), process};
    }
    mem_sort(living.items, living.count, sizeof *living.items, compare_living);

    struct ended_below *ended = pool_alloc(&build->pool, living.count, sizeof *ended);
    for (size_t i = 0; i < living.count; i++) {
        add_program(build, assembly, living.items[i], &indexes);
        if (build->programs.items[i].ending == ENDING_UNFINISHED)
            ended[i] = running->tallies.items[living.items[i].process];
    }
    running->ended = ended;
    map_free(&indexes);
    free(living.items);
}

void running_free(struct running *running)
{
    build_free(&running->build);
    free(running->tallies.items);
    free(running->unsettled.items);
}
