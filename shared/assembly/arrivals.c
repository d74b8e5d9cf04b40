#include "shared/assembly/arrivals.h"

#include "shared/assembly/lifecycle.h"
#include "shared/assembly/processes.h"

/* A child may name its parent this long after the parent was reaped. */
#define LATE_CHILD_US US_PER_S

uint32_t arrivals_add(struct assembly *assembly, struct record_process id, int64_t born_us)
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

void arrivals_adopt(struct assembly *assembly, uint32_t child, struct record_origin origin)
{
    if (child == 0 || process_at(assembly, child)->parent != NO_PROCESS || origin.parent.pid <= 0 ||
        processes_same(assembly, origin.self, origin.parent))
        return;

    uint32_t parent = processes_find(assembly, origin.parent);
    if (parent == NO_PROCESS ||
        (!process_at(assembly, parent)->live &&
         process_at(assembly, parent)->end_us + LATE_CHILD_US < assembly->now_us))
        parent = arrivals_add(assembly, origin.parent, process_at(assembly, child)->born_us);
    process_at(assembly, child)->parent = parent;

    struct live *live = process_at(assembly, parent)->live;
    origin.self.pid = origin.parent.pid;
    if (live && !processes_same(assembly, origin.self, origin.parent))
        ARRAY_PUSH(&live->strays)->process = child;
}

uint32_t arrivals_author(struct assembly *assembly, const struct record *record, int64_t age_us)
{
    const struct record_header *header = &record->header;
    uint32_t author = processes_find(assembly, header->origin.self);
    const struct live *live = author == NO_PROCESS ? NULL : process_at(assembly, author)->live;
    bool begins = header->type == RECORD_START || header->type == RECORD_EXEC;

    if (!live || live->gone || (live->exited && begins))
        author = arrivals_add(assembly, header->origin.self, MAX_OF(assembly->now_us - age_us, 0));
    arrivals_adopt(assembly, author, header->origin);
    process_at(assembly, author)->live->last_seen_us = assembly->now_us;
    return author;
}

uint32_t arrivals_running_author(struct assembly *assembly, const struct record *record,
                                 int64_t age_us)
{
    uint32_t author = arrivals_author(assembly, record, age_us);
    struct program *program = process_program(assembly, author);

    if (!program) {
        lifecycle_begin_fork(assembly, author, SEEN_PROBE);
    } else if (program->forked) {
        program->seen = SEEN_PROBE;
        process_at(assembly, author)->live->silent = false;
    }
    return author;
}
