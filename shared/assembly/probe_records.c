/* The records that processes write about themselves and their children. */
#include "shared/assembly/command.h"
#include "shared/assembly/lifecycle.h"
#include "shared/assembly/processes.h"
#include "shared/assembly/strays.h"
#include "shared/assembly/usage.h"

#include <string.h>

enum {
    MAX_START_COSTS = 4096
};

/* The process that wrote the record. One that was made out of the probe's sight is added, as
 * having begun `age_us` ago. */
static uint32_t find_author(struct assembly *assembly, const struct record *record, int64_t age_us)
{
    const struct record_header *header = &record->header;
    uint32_t author = processes_find(assembly, header->origin.self);
    const struct live *live = author == NO_PROCESS ? NULL : process_at(assembly, author)->live;
    bool begins = header->type == RECORD_START || header->type == RECORD_EXEC;

    if (!live || live->gone || (live->exited && begins))
        author = processes_add(assembly, header->origin.self, MAX_OF(assembly->now_us - age_us, 0));
    processes_adopt(assembly, author, header->origin);
    process_at(assembly, author)->live->last_seen_us = assembly->now_us;
    return author;
}

/* Likewise, for a record that only a running program can have written. */
static uint32_t find_running_author(struct assembly *assembly, const struct record *record,
                                    int64_t age_us)
{
    uint32_t author = find_author(assembly, record, age_us);
    struct program *program = process_program(assembly, author);

    if (!program) {
        lifecycle_begin_fork(assembly, author, SEEN_PROBE);
    } else if (program->forked) {
        program->seen = SEEN_PROBE;
        process_at(assembly, author)->live->silent = false;
    }
    return author;
}

/* The live process with that pid, if it could be the one made at `begun_us`; else NO_PROCESS. */
static uint32_t find_made_since(const struct assembly *assembly, struct record_process id,
                                int64_t begun_us)
{
    uint32_t index = processes_find(assembly, id);

    if (index == NO_PROCESS || index == 0)
        return NO_PROCESS;

    const struct process *process = process_at(assembly, index);
    return (process->live ? process->live->last_seen_us : process->end_us) >= begun_us ? index
                                                                                       : NO_PROCESS;
}

static struct program *first_program(const struct assembly *assembly, uint32_t process)
{
    struct program *program = process_program(assembly, process);

    while (program && program->in_place)
        program = &assembly->build->programs.items[program->parent];
    return program;
}

static void set_birth(struct assembly *assembly, uint32_t process, int64_t born_us)
{
    struct program *first = first_program(assembly, process);

    process_at(assembly, process)->born_us = born_us;
    if (first && !process_at(assembly, process)->began_as_fork)
        first->start_us = born_us;
}

/* Whether the process's current program is the one that is now reporting its start. */
static bool was_announced(const struct program *program, const struct live *live,
                          const struct command_text *command)
{
    if (!program || program->forked || program->seen == SEEN_PROBE)
        return false;

    struct command_text known = command_of(program);
    return !live->silent || command_resembles(command, &known);
}

static void apply_start(struct assembly *assembly, struct record *record)
{
    struct command_text command = command_take(record);
    struct record_start body;

    record_read_body(record, &body, sizeof body);

    uint32_t process = find_author(assembly, record, usage_cpu_us(body.self));
    struct live *live = process_at(assembly, process)->live;
    lifecycle_commit_exec(assembly, process);

    struct program *program = process_program(assembly, process);
    if (!program || (program->seen == SEEN_POLL && !program->in_place))
        strays_note_shell(assembly, process, &command);
    if (was_announced(program, live, &command)) {
        command_store(assembly, &command, program);
        program->seen = SEEN_PROBE;
        live->silent = false;
    } else if (!program || program->forked) {
        lifecycle_begin_program(assembly, process, &command, process_at(assembly, process)->born_us,
                                SEEN_PROBE);
    } else {
        lifecycle_note_usage(assembly, process, body.self);
        lifecycle_begin_program(assembly, process, &command, assembly->now_us, SEEN_PROBE);
    }
    live->polls_count_from_us = assembly->now_us;
    live->inherited_rss_bytes =
        MIN_OF(live->inherited_rss_bytes, assembly_bounded(body.self.max_rss_bytes));
}

static void apply_fork(struct assembly *assembly, struct record *record)
{
    struct record_fork body;

    record_read_body(record, &body, sizeof body);

    int64_t begun_us = assembly_past_us(assembly, body.begun_ns);
    uint32_t process = find_made_since(assembly, record->header.origin.self, begun_us);
    if (process == NO_PROCESS)
        processes_add(assembly, record->header.origin.self, begun_us);
    process = find_running_author(assembly, record, 0);
    set_birth(assembly, process, begun_us);
    process_at(assembly, process)->live->polls_count_from_us = begun_us;
}

/* The spawned program was silent, and has already handed its process to one that is not. */
static void insert_first_program(struct assembly *assembly, uint32_t process,
                                 const struct command_text *command)
{
    struct program *inserted = ARRAY_PUSH(&assembly->build->programs);
    struct program *next = first_program(assembly, process);

    *inserted = program_blank();
    inserted->pid = next->pid;
    inserted->parent = process;
    inserted->seen = SEEN_PARENT;
    inserted->ending = ENDING_EXEC;
    inserted->end_us = next->start_us = assembly->now_us;
    command_store(assembly, command, inserted);
    next->in_place = true;
    next->parent = (uint32_t)assembly->build->programs.count - 1;
}

/* The child, or a witness of it, got to the journal before its parent. */
static void merge_spawn(struct assembly *assembly, uint32_t child,
                        const struct command_text *command, const struct record_launch *launch)
{
    struct program *first = first_program(assembly, child);
    struct command_text known = command_of(first);

    if (!first->forked && launch->silent && !command_resembles(&known, command)) {
        insert_first_program(assembly, child, command);
    } else if (first->seen != SEEN_PROBE) {
        struct live *live = process_at(assembly, child)->live;

        command_store(assembly, command, first);
        first->forked = false;
        first->seen = SEEN_PARENT;
        if (live && first == process_program(assembly, child)) {
            live->silent = launch->silent;
            live->inherited_rss_bytes = lifecycle_inherited_rss(launch);
        }
    }
}

static void apply_spawn(struct assembly *assembly, struct record *record)
{
    uint32_t parent = find_running_author(assembly, record, 0);
    bool has_command = record->tail_size > 0;
    struct command_text command = command_take(record);
    struct record_launch body;

    record_read_body(record, &body, sizeof body);

    struct record_process id = {body.child_pid, record->header.origin.self.pid_space};
    if (processes_same(assembly, id, record->header.origin.self))
        return;

    int64_t begun_us = assembly_past_us(assembly, body.begun_ns);
    uint32_t child = find_made_since(assembly, id, begun_us);
    if (child == NO_PROCESS ||
        !(process_at(assembly, child)->live || process_program(assembly, child)))
        child = processes_add(assembly, id, begun_us);
    process_at(assembly, child)->parent = parent;
    strays_forget(process_at(assembly, parent)->live, child);
    if (process_program(assembly, child) && has_command)
        merge_spawn(assembly, child, &command, &body);
    else if (has_command)
        lifecycle_begin_launched(assembly, child, &command, &body, begun_us);
    else if (!process_program(assembly, child))
        lifecycle_begin_fork(assembly, child, SEEN_PARENT);
    set_birth(assembly, child, begun_us);
}

static void apply_exec(struct assembly *assembly, struct record *record)
{
    struct pending_exec *pending = mem_alloc(1, sizeof *pending + record->tail_size);

    record_read_body(record, &pending->launch, sizeof pending->launch);
    pending->launch.child_pid = 0;
    pending->time_us = assembly->now_us;
    pending->tail_size = record->tail_size;
    memcpy(pending->tail, record->tail, record->tail_size);

    uint32_t process = find_running_author(assembly, record, 0);
    struct live *live = process_at(assembly, process)->live;
    lifecycle_note_snapshot(assembly, process, &pending->launch.snapshot);
    lifecycle_drop_exec(live);
    live->pending = pending;
}

static void apply_exec_failed(struct assembly *assembly, struct record *record)
{
    lifecycle_drop_exec(process_at(assembly, find_running_author(assembly, record, 0))->live);
}

static void apply_exit(struct assembly *assembly, struct record *record)
{
    struct record_exit body;

    record_read_body(record, &body, sizeof body);

    uint32_t process = find_running_author(assembly, record, usage_cpu_us(body.snapshot.self));
    struct live *live = process_at(assembly, process)->live;
    lifecycle_drop_exec(live);
    lifecycle_note_snapshot(assembly, process, &body.snapshot);
    live->exit_us = assembly->now_us;
    live->exit_status = body.status;
    live->exit_doubtful = body.doubtful;
    if (!body.doubtful && !live->exited)
        lifecycle_credit_silent_parent(assembly, process);
    live->exited |= !body.doubtful;
    if (process == 0)
        assembly->kernel_cpu_us = usage_cpu_us(usage_plus(live->used, live->children));
    if (body.start_cost_ns > 0 && assembly->start_costs_ns.count < MAX_START_COSTS)
        *ARRAY_PUSH(&assembly->start_costs_ns) = assembly_bounded(body.start_cost_ns);
}

static void reap_child(struct assembly *assembly, uint32_t reaper, uint32_t child, int status,
                       const struct record_usage *total)
{
    struct live *live = process_at(assembly, reaper)->live;

    live->last_reap_us = assembly->now_us;
    if (total)
        live->children = usage_plus(live->children, *total);
    if (child == reaper || child == 0 || !process_at(assembly, child)->live)
        return;
    if (process_at(assembly, child)->parent == NO_PROCESS)
        process_at(assembly, child)->parent = reaper;
    if (!process_program(assembly, child))
        lifecycle_begin_fork(assembly, child, SEEN_PARENT);
    lifecycle_reap(assembly, child, status, total);
}

static void apply_wait(struct assembly *assembly, struct record *record)
{
    struct record_wait body;

    record_read_body(record, &body, sizeof body);

    struct record_process id = {body.child_pid, record->header.origin.self.pid_space};
    if (processes_same(assembly, id, record->header.origin.self))
        return;

    uint32_t reaper = find_running_author(assembly, record, 0);
    uint32_t child = processes_find(assembly, id);
    if (child == NO_PROCESS || !process_at(assembly, child)->live)
        child = strays_take_foreign(assembly, process_at(assembly, reaper)->live);
    if (body.maybe_tracee && (child == NO_PROCESS || process_at(assembly, child)->parent != reaper))
        return;
    if (child == NO_PROCESS)
        child = processes_add(assembly, id, MAX_OF(assembly->now_us - usage_cpu_us(body.total), 0));
    reap_child(assembly, reaper, child, body.status, &body.total);
}

/* Only the launcher sees this. */
static bool apply_wait_for_root(struct assembly *assembly, const struct record *record)
{
    struct record_wait body;

    record_read_body(record, &body, sizeof body);

    struct record_process id = {body.child_pid, record->header.origin.self.pid_space};
    if (processes_find(assembly, id) != 0)
        return false;
    if (process_at(assembly, 0)->live) {
        assembly->kernel_cpu_us = usage_cpu_us(body.total) - assembly->sampler_in_root_us;
        lifecycle_reap(assembly, 0, body.status, &body.total);
    }
    return true;
}

static void apply_shell(struct assembly *assembly, struct record *record)
{
    struct live *live = process_at(assembly, find_running_author(assembly, record, 0))->live;
    struct record_shell body;

    record_read_body(record, &body, sizeof body);
    strays_note_call(live, body.token, record_take_text(record),
                     assembly_past_us(assembly, body.begun_ns));
}

static void apply_shell_end(struct assembly *assembly, struct record *record)
{
    uint32_t caller = find_running_author(assembly, record, 0);
    struct live *live = process_at(assembly, caller)->live;
    struct record_wait body;
    int64_t begun_us;

    record_read_body(record, &body, sizeof body);

    uint32_t shell = strays_take_shell(assembly, live, body.shell, &begun_us);
    if (shell == NO_PROCESS)
        return;

    /* The total is of every child reaped meanwhile, by any thread. */
    bool alone = live->last_reap_us <= assembly_past_us(assembly, body.begun_ns) &&
                 live->shell_calls.count == 0 && live->strays.count == 0;
    set_birth(assembly, shell, begun_us);
    reap_child(assembly, caller, shell, body.status, alone ? &body.total : NULL);
}

static void apply_peak(struct assembly *assembly, struct record *record)
{
    struct record_peak body;

    record_read_body(record, &body, sizeof body);

    struct record_process id = {(int32_t)body.pid, record->header.origin.self.pid_space};
    uint32_t victim = processes_find(assembly, id);
    struct live *live = victim == NO_PROCESS ? NULL : process_at(assembly, victim)->live;
    if (live && !live->pending)
        live->peak_bytes = MAX_OF(live->peak_bytes, assembly_bounded(body.peak_bytes));
}

static void apply_confined(struct assembly *assembly, struct record *record)
{
    uint32_t process = find_running_author(assembly, record, 0);
    struct record_snapshot snapshot;

    record_read_body(record, &snapshot, sizeof snapshot);
    lifecycle_note_snapshot(assembly, process, &snapshot);
    process_at(assembly, process)->live->silent = true;
    assembly->confined_count++;
}

void probe_records_apply(struct assembly *assembly, struct record *record)
{
    static void (*const handlers[])(struct assembly *, struct record *) = {
        [RECORD_START] = apply_start,
        [RECORD_FORK] = apply_fork,
        [RECORD_SPAWN] = apply_spawn,
        [RECORD_EXEC] = apply_exec,
        [RECORD_EXEC_FAILED] = apply_exec_failed,
        [RECORD_EXIT] = apply_exit,
        [RECORD_WAIT] = apply_wait,
        [RECORD_SHELL] = apply_shell,
        [RECORD_SHELL_END] = apply_shell_end,
        [RECORD_PEAK] = apply_peak,
        [RECORD_CONFINED] = apply_confined,
    };
    uint16_t type = record->header.type;

    if (type == RECORD_WAIT && apply_wait_for_root(assembly, record))
        return;
    if (type < ARRAY_LEN(handlers) && handlers[type] && !processes_root_ended(assembly))
        handlers[type](assembly, record);
}
