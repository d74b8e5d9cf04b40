/* The records that processes write about their children. */
#include "shared/assembly/arrivals.h"
#include "shared/assembly/command.h"
#include "shared/assembly/lifecycle.h"
#include "shared/assembly/processes.h"
#include "shared/assembly/unpaired.h"
#include "shared/assembly/usage.h"

/* The spawned program was silent, and has already handed its process to one that is not. */
static void insert_first_program(struct assembly *assembly, uint32_t process,
                                 const struct command_text *command)
{
    struct program *inserted = ARRAY_PUSH(&assembly->build->programs);
    struct program *next = process_first_program(assembly, process);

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
    struct program *first = process_first_program(assembly, child);
    struct command_text known = command_of(first);

    if (!first->forked && launch->silent && !command_resembles(&known, command)) {
        insert_first_program(assembly, child, command);
    } else if (!reported_itself(first)) {
        struct account *account = process_account(assembly, child);

        /* What polling saw of it before its exec was its parent's memory. */
        if (account && first->forked) {
            account->peak_bytes = account->polls_count_from_us = UNMEASURED;
            account->points.count = 0;
        }
        command_store(assembly, command, first);
        first->forked = false;
        first->seen = SEEN_PARENT;
        if (account && first == process_program(assembly, child)) {
            account->silent = launch->silent;
            account->inherited_rss_bytes = lifecycle_inherited_rss(launch);
        }
    }
}

static void apply_spawn(struct assembly *assembly, struct record *record)
{
    uint32_t parent = arrivals_running_author(assembly, record, 0);
    bool has_command = record->tail_size > 0;
    struct command_text command = command_take(record);
    struct record_launch body;

    record_read_body(record, &body, sizeof body);

    struct record_process id = {body.child_pid, record->header.origin.self.pid_space};
    if (processes_same(assembly, id, record->header.origin.self))
        return;

    int64_t begun_us = assembly_past_us(assembly, body.begun_ns);
    uint32_t child = processes_find_made_since(assembly, id, begun_us);
    if (child == NO_PROCESS ||
        !(process_account(assembly, child) || process_program(assembly, child)))
        child = arrivals_add(assembly, id, begun_us);
    process_at(assembly, child)->parent = parent;
    unpaired_forget(process_account(assembly, parent), child);
    if (process_program(assembly, child) && has_command)
        merge_spawn(assembly, child, &command, &body);
    else if (has_command)
        lifecycle_begin_launched(assembly, child, &command, &body, begun_us);
    else if (!process_program(assembly, child))
        lifecycle_begin_fork(assembly, child, SEEN_PARENT);
    processes_set_birth(assembly, child, begun_us);
}

static void reap_child(struct assembly *assembly, uint32_t reaper, uint32_t child, int status,
                       const struct record_usage *total)
{
    struct account *account = process_account(assembly, reaper);

    account->last_reap_us = assembly->now_us;
    if (total)
        account->children = usage_plus(account->children, *total);
    if (child == reaper || child == 0 || !process_account(assembly, child))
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

    uint32_t reaper = arrivals_running_author(assembly, record, 0);
    uint32_t child = processes_find(assembly, id);
    if (!process_account(assembly, child))
        child = unpaired_take_foreign(assembly, process_account(assembly, reaper));
    if (body.maybe_tracee && (child == NO_PROCESS || process_at(assembly, child)->parent != reaper))
        return;
    if (child == NO_PROCESS)
        child = arrivals_add(assembly, id, MAX_OF(assembly->now_us - usage_cpu_us(body.total), 0));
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
    if (process_account(assembly, 0)) {
        assembly->kernel_cpu_us = usage_cpu_us(body.total) - assembly->sampler_in_root_us;
        lifecycle_reap(assembly, 0, body.status, &body.total);
    }
    return true;
}

static void apply_shell(struct assembly *assembly, struct record *record)
{
    struct account *account =
        process_at(assembly, arrivals_running_author(assembly, record, 0))->account;
    struct record_shell body;

    record_read_body(record, &body, sizeof body);
    unpaired_note_call(account, body.token, record_take_text(record),
                       assembly_past_us(assembly, body.begun_ns));
}

static void apply_shell_end(struct assembly *assembly, struct record *record)
{
    uint32_t caller = arrivals_running_author(assembly, record, 0);
    struct account *account = process_account(assembly, caller);
    struct record_wait body;
    int64_t begun_us;

    record_read_body(record, &body, sizeof body);

    uint32_t shell = unpaired_take_shell(assembly, account, body.shell, &begun_us);
    if (shell == NO_PROCESS)
        return;

    /* The total is of every child reaped meanwhile, by any thread. */
    bool alone = account->last_reap_us <= assembly_past_us(assembly, body.begun_ns) &&
                 account->shell_calls.count == 0 && account->unpaired.count == 0;
    processes_set_birth(assembly, shell, begun_us);
    reap_child(assembly, caller, shell, body.status, alone ? &body.total : NULL);
}

static void apply_peak(struct assembly *assembly, struct record *record)
{
    struct record_peak body;

    record_read_body(record, &body, sizeof body);

    struct record_process id = {(int32_t)body.pid, record->header.origin.self.pid_space};
    uint32_t victim = processes_find(assembly, id);
    struct account *account = process_account(assembly, victim);
    if (account && !account->pending)
        account->peak_bytes = MAX_OF(account->peak_bytes, assembly_bounded(body.peak_bytes));
}

/* A need that is unknown was lost from the journal. The target then goes too, as it would be wrong.
 */
static bool add_needs(struct assembly *assembly, struct record *record, uint64_t make)
{
    struct declared *declared = &assembly->build->declared;
    uint32_t number;

    while (record_take_entry(record, &number, sizeof number)) {
        uint32_t need = map_get(&assembly->target_by_number, make | number);

        if (need == MAP_ABSENT) {
            declared->needs.count = declared->targets.items[--declared->targets.count].first_need;
            return false;
        }
        declared_add_need(declared, need);
    }
    return true;
}

static void apply_target(struct assembly *assembly, struct record *record)
{
    struct build *build = assembly->build;
    uint32_t author = arrivals_running_author(assembly, record, 0);
    uint64_t make = (uint64_t)process_at(assembly, author)->program << 32;
    const char *name = record_take_text(record);
    struct target target = JUNCTION;
    struct record_target body;

    record_read_body(record, &body, sizeof body);

    struct record_process id = {body.child_pid, record->header.origin.self.pid_space};
    uint32_t child = body.child_pid > 0 ? processes_find(assembly, id) : NO_PROCESS;
    if (child != NO_PROCESS && process_at(assembly, child)->parent == author &&
        process_program(assembly, child)) {
        target.program = (uint32_t)(process_first_program(assembly, child) - build->programs.items);
        target.name = pool_intern(&build->pool, name);
    }

    uint32_t index = declared_add_target(&build->declared, target);
    if (add_needs(assembly, record, make))
        map_put(&assembly->target_by_number, make | body.number, index);
}

void child_records_apply(struct assembly *assembly, struct record *record)
{
    static void (*const handlers[])(struct assembly *, struct record *) = {
        [RECORD_SPAWN] = apply_spawn, [RECORD_WAIT] = apply_wait,
        [RECORD_SHELL] = apply_shell, [RECORD_SHELL_END] = apply_shell_end,
        [RECORD_PEAK] = apply_peak,   [RECORD_TARGET] = apply_target,
    };
    uint16_t type = record->header.type;

    if (type == RECORD_WAIT && apply_wait_for_root(assembly, record))
        return;
    if (type < ARRAY_LEN(handlers) && handlers[type] && !processes_root_ended(assembly))
        handlers[type](assembly, record);
}
