#include "shared/assembly/arrivals.h"

#include "shared/assembly/lifecycle.h"
#include "shared/assembly/processes.h"

/* A child may name its parent this long after the parent was reaped. */
#define LATE_CHILD_US US_PER_S

uint32_t arrivals_add(struct assembly *assembly, struct record_process id, int64_t born_us)
{
    uint32_t earlier = processes_find(assembly, id), index = (uint32_t)assembly->processes.count;
    struct account *account = mem_alloc(1, sizeof *account);

    if (earlier != NO_PROCESS)
        lifecycle_settle(assembly, earlier, ENDING_UNKNOWN);
    account->wait_us = account->peak_bytes = account->polls_count_from_us = UNMEASURED;
    account->inherited_rss_bytes = ASSEMBLY_MAX_VALUE;
    account->last_seen_us = assembly->now_us;
    *ARRAY_PUSH(&assembly->processes) = (struct process){
        .account = account,
        .born_us = born_us,
        .parent = NO_PROCESS,
        .program = NO_PROGRAM,
        .pid = id.pid,
    };
    map_put(&assembly->process_by_pid, processes_key(assembly, id), index);
    return index;
}

/* Whether the parent that a child names must be a later process with this one's pid. No child
 * outlives the first process of its namespace, and the next namespace takes the same inode. */
static bool is_earlier_namesake(const struct assembly *assembly, uint32_t index)
{
    const struct process *process = process_at(assembly, index);

    return !process->account &&
           (process->pid == 1 || process->end_us + LATE_CHILD_US < assembly->now_us);
}

void arrivals_adopt(struct assembly *assembly, uint32_t child, struct record_origin origin)
{
    if (child == 0 || process_at(assembly, child)->parent != NO_PROCESS || origin.parent.pid <= 0 ||
        processes_same(assembly, origin.self, origin.parent))
        return;

    uint32_t parent = processes_find(assembly, origin.parent);
    if (parent == NO_PROCESS || is_earlier_namesake(assembly, parent))
        parent = arrivals_add(assembly, origin.parent, process_at(assembly, child)->born_us);
    process_at(assembly, child)->parent = parent;

    struct account *account = process_account(assembly, parent);
    origin.self.pid = origin.parent.pid;
    if (account && !processes_same(assembly, origin.self, origin.parent))
        ARRAY_PUSH(&account->unpaired)->process = child;
}

uint32_t arrivals_author(struct assembly *assembly, const struct record *record, int64_t age_us)
{
    const struct record_header *header = &record->header;
    uint32_t author = processes_find(assembly, header->origin.self);
    const struct account *account = process_account(assembly, author);
    bool begins = header->type == RECORD_START || header->type == RECORD_EXEC;

    if (!account || account->gone || (account->exited && begins))
        author = arrivals_add(assembly, header->origin.self, MAX_OF(assembly->now_us - age_us, 0));
    arrivals_adopt(assembly, author, header->origin);
    process_account(assembly, author)->last_seen_us = assembly->now_us;
    return author;
}

uint32_t arrivals_running_author(struct assembly *assembly, const struct record *record,
                                 int64_t age_us)
{
    uint32_t author = arrivals_author(assembly, record, age_us);
    struct program *program = process_program(assembly, author);

    if (!program)
        lifecycle_begin_fork(assembly, author, SEEN_PROBE);
    else if (program->forked)
        note_own_report(program, process_account(assembly, author));
    return author;
}
