/* The records that processes write about themselves. */
#include "shared/assembly/arrivals.h"
#include "shared/assembly/command.h"
#include "shared/assembly/files.h"
#include "shared/assembly/lifecycle.h"
#include "shared/assembly/processes.h"
#include "shared/assembly/reads.h"
#include "shared/assembly/unpaired.h"
#include "shared/assembly/usage.h"
#include "shared/base/path.h"
#include "shared/tools/jobs.h"

#include <string.h>

enum {
    MAX_START_COSTS = 4096
};

/* Whether the process's current program is the one that is now reporting its start. */
static bool was_announced(const struct program *program, const struct account *account,
                          const struct command_text *command)
{
    if (!is_known_only_from_others(program))
        return false;

    struct command_text known = command_of(program);
    return !account->silent || command_resembles(command, &known);
}

/* Only a parent that reported its own start has said what its output was. */
static void note_output_pipe(struct assembly *assembly, uint32_t index, uint32_t pipe)
{
    struct process *process = process_at(assembly, index);
    const struct program *parent =
        process->parent == NO_PROCESS ? NULL : process_program(assembly, process->parent);

    process->output_pipe = pipe;
    process_program(assembly, index)->piped =
        pipe != 0 && parent && !parent->forked && parent->seen == SEEN_PROBE &&
        pipe != process_at(assembly, process->parent)->output_pipe;
}

static void apply_start(struct assembly *assembly, struct record *record)
{
    struct command_text command = command_take(record);
    struct record_start body;

    record_read_body(record, &body, sizeof body);

    uint32_t process = arrivals_author(assembly, record, usage_cpu_us(body.self));
    struct account *account = process_account(assembly, process);
    lifecycle_commit_exec(assembly, process);

    struct program *program = process_program(assembly, process);
    if (began_unannounced(program))
        unpaired_note_shell(assembly, process, &command);
    if (was_announced(program, account, &command)) {
        command_store(assembly, &command, program);
        note_own_report(program, account);
    } else if (!program || program->forked) {
        lifecycle_begin_program(assembly, process, &command, process_at(assembly, process)->born_us,
                                SEEN_PROBE);
    } else {
        lifecycle_note_usage(assembly, process, body.self);
        lifecycle_begin_program(assembly, process, &command, assembly->now_us, SEEN_PROBE);
    }
    files_note_unopened(assembly, process, &body.given);
    note_output_pipe(assembly, process, (uint32_t)body.output_pipe);
    account->polls_count_from_us = assembly->now_us;
    account->inherited_rss_bytes =
        MIN_OF(account->inherited_rss_bytes, assembly_bounded(body.self.max_rss_bytes));
}

static void apply_fork(struct assembly *assembly, struct record *record)
{
    struct record_fork body;

    record_read_body(record, &body, sizeof body);

    int64_t begun_us = assembly_past_us(assembly, body.begun_ns);
    uint32_t process = processes_find_made_since(assembly, record->header.origin.self, begun_us);
    if (process == NO_PROCESS)
        arrivals_add(assembly, record->header.origin.self, begun_us);
    process = arrivals_running_author(assembly, record, 0);
    processes_set_birth(assembly, process, begun_us);
    process_account(assembly, process)->polls_count_from_us = begun_us;
}

static void apply_exec(struct assembly *assembly, struct record *record)
{
    struct pending_exec *pending = mem_alloc(1, sizeof *pending + record->tail_size);

    record_read_body(record, &pending->launch, sizeof pending->launch);
    pending->launch.child_pid = 0;
    pending->time_us = assembly->now_us;
    pending->tail_size = record->tail_size;
    memcpy(pending->tail, record->tail, record->tail_size);

    uint32_t process = arrivals_running_author(assembly, record, 0);
    struct account *account = process_account(assembly, process);
    lifecycle_note_snapshot(assembly, process, &pending->launch.snapshot);
    lifecycle_drop_exec(account);
    account->pending = pending;
}

static void apply_exec_failed(struct assembly *assembly, struct record *record)
{
    lifecycle_drop_exec(
        process_at(assembly, arrivals_running_author(assembly, record, 0))->account);
}

static void apply_exit(struct assembly *assembly, struct record *record)
{
    struct record_exit body;

    record_read_body(record, &body, sizeof body);

    uint32_t process = arrivals_running_author(assembly, record, usage_cpu_us(body.snapshot.self));
    struct account *account = process_account(assembly, process);
    lifecycle_drop_exec(account);
    lifecycle_note_snapshot(assembly, process, &body.snapshot);
    account->exit_us = assembly->now_us;
    account->exit_status = body.status;
    account->exit_doubtful = body.doubtful;
    if (!body.doubtful && !account->exited)
        lifecycle_credit_silent_parent(assembly, process);
    account->exited |= !body.doubtful;
    if (process == 0)
        assembly->kernel_cpu_us = usage_cpu_us(usage_plus(account->used, account->children));
    if (body.start_cost_ns > 0 && assembly->start_costs_ns.count < MAX_START_COSTS)
        *ARRAY_PUSH(&assembly->start_costs_ns) = assembly_bounded(body.start_cost_ns);
}

static void apply_confined(struct assembly *assembly, struct record *record)
{
    uint32_t process = arrivals_running_author(assembly, record, 0);
    struct record_snapshot snapshot;

    record_read_body(record, &snapshot, sizeof snapshot);
    lifecycle_note_snapshot(assembly, process, &snapshot);
    process_account(assembly, process)->silent = true;
    assembly->confined_count++;
}

static void apply_file(struct assembly *assembly, struct record *record)
{
    const char *path = record_take_text(record);
    struct record_file body;

    record_read_body(record, &body, sizeof body);
    if (files_concern(assembly, &body, path))
        files_note_use(assembly, arrivals_running_author(assembly, record, 0), &body, path);
}

static void apply_source(struct assembly *assembly, struct record *record)
{
    const char *path = record_take_text(record);
    struct record_file body;

    record_read_body(record, &body, sizeof body);
    if (*path == '/')
        reads_note_one(assembly, arrivals_running_author(assembly, record, 0), &body, path);
}

static void apply_reads(struct assembly *assembly, struct record *record)
{
    reads_note_list(assembly, arrivals_running_author(assembly, record, 0), record);
}

static void apply_rule(struct assembly *assembly, struct record *record)
{
    reads_note_rule(assembly, arrivals_running_author(assembly, record, 0), record);
}

static void apply_displaced(struct assembly *assembly, struct record *record)
{
    struct record_file body;

    record_read_body(record, &body, sizeof body);
    reads_note_displaced(assembly, &body, record_take_text(record));
}

static void apply_folder_moved(struct assembly *assembly, struct record *record)
{
    const char *to = record_take_text(record), *parent = record_take_text(record);

    path_resolve(&assembly->scratch, parent, record_take_text(record));
    if (*to == '/' && *parent == '/')
        folder_moves_add(&assembly->files.moves, buffer_text(&assembly->scratch), to,
                         &assembly->build->pool);
}

/* What its variables offered, which jobs_settle weighs against its options. */
static void apply_scheduler(struct assembly *assembly, struct record *record)
{
    struct build *build = assembly->build;
    const char *variable = record_take_text(record);
    uint32_t process = arrivals_running_author(assembly, record, 0);
    struct record_scheduler body;

    record_read_body(record, &body, sizeof body);

    struct scheduler_facts scheduler = {.program = process_at(assembly, process)->program,
                                        .cores = MIN_OF(body.cores, INT32_MAX),
                                        .limits_load = body.limits_load};
    uint32_t count = body.jobs == RECORD_ANY_JOBS ? JOBS_UNLIMITED
                                                  : jobs_from_signed(body.jobs, scheduler.cores);
    if (body.jobserver == JOBSERVER_NAMED || (body.jobserver == JOBSERVER_INHERITED &&
                                              jobs_shares_pipe(process_program(assembly, process))))
        scheduler.jobs =
            (struct job_limit){.count = body.jobs > 0 && count != JOBS_UNLIMITED ? count : 0,
                               .source = JOBS_FROM_JOBSERVER};
    else if (body.jobs != 0 && body.jobserver == JOBSERVER_NONE)
        scheduler.jobs =
            (struct job_limit){count, JOBS_FROM_VARIABLE, pool_intern(&build->pool, variable)};
    *ARRAY_PUSH(&build->declared.schedulers) = scheduler;
}

void probe_records_apply(struct assembly *assembly, struct record *record)
{
    static void (*const handlers[])(struct assembly *, struct record *) = {
        [RECORD_SCHEDULER] = apply_scheduler,
        [RECORD_START] = apply_start,
        [RECORD_FORK] = apply_fork,
        [RECORD_EXEC] = apply_exec,
        [RECORD_EXEC_FAILED] = apply_exec_failed,
        [RECORD_EXIT] = apply_exit,
        [RECORD_CONFINED] = apply_confined,
        [RECORD_FILE] = apply_file,
        [RECORD_FOLDER_MOVED] = apply_folder_moved,
        [RECORD_SOURCE] = apply_source,
        [RECORD_READS] = apply_reads,
        [RECORD_MISSES] = apply_reads,
        [RECORD_DISPLACED] = apply_displaced,
        [RECORD_RULE] = apply_rule,
    };
    uint16_t type = record->header.type;

    if (type < ARRAY_LEN(handlers) && handlers[type] && !processes_root_ended(assembly))
        handlers[type](assembly, record);
}
