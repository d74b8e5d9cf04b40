#include "shared/assembly/processes.h"

#include "shared/assembly/lifecycle.h"

/* A child may name its parent this long after the parent was reaped. */
#define LATE_CHILD_US US_PER_S

enum {
    MAX_CLIMB = 4096 /* a damaged journal can make a process its own ancestor */
};

uint64_t processes_key(const struct assembly *assembly, struct record_process id)
{
    uint32_t pid_space = id.pid_space == assembly->root.pid_space ? 0 : id.pid_space;

    return (uint64_t)pid_space << 32 | (uint32_t)id.pid;
}

bool processes_same(const struct assembly *assembly, struct record_process left,
                    struct record_process right)
{
    return processes_key(assembly, left) == processes_key(assembly, right);
}

uint32_t processes_find(const struct assembly *assembly, struct record_process id)
{
    return map_get(&assembly->process_by_pid, processes_key(assembly, id));
}

uint32_t processes_add(struct assembly *assembly, struct record_process id, int64_t born_us)
{
    uint32_t earlier = processes_find(assembly, id), index = (uint32_t)assembly->processes.count;
    struct live *live = mem_alloc(1, sizeof *live);

    if (earlier != NO_PROCESS)
        lifecycle_settle(assembly, earlier, ENDING_UNKNOWN);
    live->wait_us = live->peak_bytes = live->polls_count_from_us = UNMEASURED;
    live->inherited_rss_bytes = ASSEMBLY_MAX_VALUE;
    live->last_seen_us = assembly->now_us;
    *ARRAY_PUSH(&assembly->processes) = (struct process){
        .live = live,
        .born_us = born_us,
        .parent = NO_PROCESS,
        .program = NO_PROGRAM,
        .pid = id.pid,
    };
    map_put(&assembly->process_by_pid, processes_key(assembly, id), index);
    return index;
}

void processes_adopt(struct assembly *assembly, uint32_t child, struct record_origin origin)
{
    if (child == 0 || process_at(assembly, child)->parent != NO_PROCESS || origin.parent.pid <= 0 ||
        processes_same(assembly, origin.self, origin.parent))
        return;

    uint32_t parent = processes_find(assembly, origin.parent);
    if (parent == NO_PROCESS ||
        (!process_at(assembly, parent)->live &&
         process_at(assembly, parent)->end_us + LATE_CHILD_US < assembly->now_us))
        parent = processes_add(assembly, origin.parent, process_at(assembly, child)->born_us);
    process_at(assembly, child)->parent = parent;

    struct live *live = process_at(assembly, parent)->live;
    origin.self.pid = origin.parent.pid;
    if (live && !processes_same(assembly, origin.self, origin.parent))
        ARRAY_PUSH(&live->strays)->process = child;
}

uint32_t processes_program_at(const struct assembly *assembly, uint32_t process, int64_t time_us)
{
    const struct program *programs = assembly->build->programs.items;

    for (int climbed = 0; process != NO_PROCESS && climbed < MAX_CLIMB; climbed++) {
        const struct process *found = process_at(assembly, process);
        uint32_t program = found->program;

        if (program != NO_PROGRAM) {
            while (programs[program].in_place && programs[program].start_us > time_us)
                program = programs[program].parent;
            if (!found->began_as_fork || programs[program].start_us <= time_us)
                return program;
        }
        time_us = found->born_us;
        process = found->parent;
    }
    return NO_PROGRAM;
}

bool processes_root_ended(const struct assembly *assembly)
{
    const struct live *root = process_at(assembly, 0)->live;

    return !root || root->exited;
}

uint32_t processes_find_made_since(const struct assembly *assembly, struct record_process id,
                                   int64_t begun_us)
{
    uint32_t index = processes_find(assembly, id);

    if (index == NO_PROCESS || index == 0)
        return NO_PROCESS;

    const struct process *process = process_at(assembly, index);
    return (process->live ? process->live->last_seen_us : process->end_us) >= begun_us ? index
                                                                                       : NO_PROCESS;
}

struct program *process_first_program(const struct assembly *assembly, uint32_t process)
{
    struct program *program = process_program(assembly, process);

    while (program && program->in_place)
        program = &assembly->build->programs.items[program->parent];
    return program;
}

void processes_set_birth(struct assembly *assembly, uint32_t process, int64_t born_us)
{
    struct program *first = process_first_program(assembly, process);

    process_at(assembly, process)->born_us = born_us;
    if (first && !process_at(assembly, process)->began_as_fork)
        first->start_us = born_us;
}
