#include "shared/assembly/lifecycle.h"

#include "shared/assembly/command.h"
#include "shared/assembly/files.h"
#include "shared/assembly/points.h"
#include "shared/assembly/processes.h"
#include "shared/assembly/usage.h"

#include <stdlib.h>
#include <sys/wait.h>

/* A process that signalled itself and was not heard of after this long is taken to have died. */
#define DYING_US (500 * US_PER_MS)
/* A longer program may have several threads, which wait at once. */
#define SHORT_PROGRAM_US (100 * US_PER_MS)
/* The kernel counts resident pages in batches, so two readings of one peak differ. */
#define RSS_SLACK_BYTES (512 * KIB)

static void add_measure(int64_t *measure, int64_t amount)
{
    *measure = assembly_bounded(MAX_OF(*measure, 0) + amount);
}

static void charge(struct program *program, struct record_usage usage, bool with_io)
{
    add_measure(&program->user_us, usage.user_us);
    add_measure(&program->system_us, usage.system_us);
    if (with_io) {
        add_measure(&program->read_bytes, usage.read_bytes);
        add_measure(&program->write_bytes, usage.write_bytes);
    }
}

static void restart_measures(struct account *account)
{
    account->used_before = account->used;
    account->wait_before_us = MAX_OF(account->wait_us, account->wait_before_us);
    account->wait_us = account->peak_bytes = account->polls_count_from_us = UNMEASURED;
    account->measured = account->never_slept = false;
    account->points.count = 0;
}

static void settle_wait(struct account *account, struct program *program)
{
    int64_t wall_us = program->end_us - program->start_us;
    int64_t not_running_us = assembly_bounded(wall_us - program_cpu_us(program));

    if (account->never_slept) {
        program->cpu_wait_us = not_running_us;
        account->waited_before = true;
        account->wait_before_us = assembly_bounded(account->wait_before_us + not_running_us);
    } else if (account->wait_us >= 0) {
        program->cpu_wait_us = assembly_bounded(account->wait_us - account->wait_before_us);
        if (account->waited_before && wall_us < SHORT_PROGRAM_US)
            program->cpu_wait_us = MIN_OF(program->cpu_wait_us, not_running_us);
    }
}

/* Polling does not see storage I/O, so `exact` says whether a better witness did. */
static void close_program(struct assembly *assembly, uint32_t process, int64_t end_us,
                          enum ending ending, bool exact)
{
    struct account *account = process_account(assembly, process);
    struct program *program = process_program(assembly, process);

    program->end_us = MAX_OF(end_us, program->start_us);
    program->ending = (uint8_t)ending;
    if (account->measured)
        charge(program, usage_less(account->used, account->used_before), exact);
    settle_wait(account, program);
    program->max_rss_bytes = account->peak_bytes;
    points_store(assembly, account, program);
    restart_measures(account);
}

static struct program *add_program(struct assembly *assembly, uint32_t process)
{
    struct process *owner = process_at(assembly, process);
    struct program *program = ARRAY_PUSH(&assembly->build->programs);

    *program = program_blank();
    program->pid = owner->pid;
    program->in_place = owner->program != NO_PROGRAM;
    program->parent = program->in_place ? owner->program : process;
    owner->program = (uint32_t)assembly->build->programs.count - 1;
    return program;
}

void lifecycle_begin_fork(struct assembly *assembly, uint32_t process, enum seen seen)
{
    struct program *program = add_program(assembly, process);

    program->forked = true;
    program->seen = (uint8_t)seen;
    program->start_us = process_at(assembly, process)->born_us;
    process_account(assembly, process)->inherited_rss_bytes = 0;
}

void lifecycle_begin_program(struct assembly *assembly, uint32_t process,
                             const struct command_text *command, int64_t start_us, enum seen seen)
{
    struct account *account = process_account(assembly, process);
    struct program *program = process_program(assembly, process);

    if (program && !program->forked) {
        start_us = MAX_OF(start_us, program->start_us);
        close_program(assembly, process, start_us, ENDING_EXEC,
                      reported_itself(program) || seen == SEEN_PROBE);
    }
    if (!program || !program->forked)
        program = add_program(assembly, process);
    program->forked = false;
    program->seen = (uint8_t)seen;
    program->start_us = start_us;
    command_store(assembly, command, program);
    account->peak_bytes = account->polls_count_from_us = UNMEASURED;
    account->inherited_rss_bytes = ASSEMBLY_MAX_VALUE;
    account->silent = seen == SEEN_POLL;
    account->exit_doubtful = false;
    account->points.count = 0;
}

int64_t lifecycle_inherited_rss(const struct record_launch *launch)
{
    const struct record_snapshot *before = &launch->snapshot;
    /* A spawned child inherits the peak of its parent's program; exec keeps that of the process. */
    bool spawned = launch->child_pid && before->peak_bytes > 0;

    return assembly_bounded(spawned ? before->peak_bytes : before->self.max_rss_bytes) +
           RSS_SLACK_BYTES;
}

void lifecycle_begin_launched(struct assembly *assembly, uint32_t process,
                              const struct command_text *command,
                              const struct record_launch *launch, int64_t start_us)
{
    struct account *account = process_account(assembly, process);

    lifecycle_begin_program(assembly, process, command, start_us, SEEN_PARENT);
    files_note_unopened(assembly, process, &launch->given);
    account->silent = launch->silent;
    account->inherited_rss_bytes = lifecycle_inherited_rss(launch);
}

struct command_text lifecycle_pending_command(const struct account *account)
{
    return command_take(
        &(struct record){.tail = account->pending->tail, .tail_size = account->pending->tail_size});
}

/* Until its exec, a fork runs the code of the program that made it. */
static void charge_forking_program(struct assembly *assembly, uint32_t process)
{
    struct process *fork = process_at(assembly, process);
    uint32_t program = processes_program_at(assembly, fork->parent, fork->born_us);

    if (program == NO_PROGRAM)
        return;

    /* The copy holds what its own forks used before their execs. */
    struct program *copy = process_program(assembly, process);
    struct record_usage of_its_forks = {copy->user_us, copy->system_us, copy->read_bytes,
                                        copy->write_bytes, 0};
    copy->user_us = copy->system_us = copy->read_bytes = copy->write_bytes = UNMEASURED;
    fork->began_as_fork = true;
    charge(&assembly->build->programs.items[program],
           usage_plus(usage_less(fork->account->used, fork->account->used_before), of_its_forks),
           true);
    restart_measures(fork->account);
}

void lifecycle_commit_exec(struct assembly *assembly, uint32_t process)
{
    struct account *account = process_account(assembly, process);

    if (!account->pending)
        return;

    struct command_text command = lifecycle_pending_command(account);
    if (process_program(assembly, process)->forked)
        charge_forking_program(assembly, process);
    lifecycle_begin_launched(assembly, process, &command, &account->pending->launch,
                             account->pending->time_us);
    lifecycle_drop_exec(account);
}

void lifecycle_drop_exec(struct account *account)
{
    free(account->pending);
    account->pending = NULL;
}

void lifecycle_note_usage(struct assembly *assembly, uint32_t process, struct record_usage own)
{
    struct account *account = process_account(assembly, process);
    struct record_usage sampler = {.system_us = process == 0 ? assembly->sampler_in_root_us : 0};

    own = usage_less(own, sampler);
    if (usage_cpu_us(own) >= usage_cpu_us(account->used)) {
        account->used.user_us = own.user_us;
        account->used.system_us = own.system_us;
    }
    account->used.read_bytes = MAX_OF(account->used.read_bytes, own.read_bytes);
    account->used.write_bytes = MAX_OF(account->used.write_bytes, own.write_bytes);
    account->measured = true;
}

void lifecycle_note_snapshot(struct assembly *assembly, uint32_t process,
                             const struct record_snapshot *snapshot)
{
    struct account *account = process_account(assembly, process);

    lifecycle_note_usage(assembly, process, snapshot->self);
    account->children = usage_plus(snapshot->children, (struct record_usage){0});
    account->peak_bytes =
        MAX_OF(account->peak_bytes, MIN_OF(snapshot->peak_bytes, ASSEMBLY_MAX_VALUE));
    account->wait_us = MAX_OF(account->wait_us, MIN_OF(snapshot->wait_us, ASSEMBLY_MAX_VALUE));
    account->never_slept = snapshot->wait_us == WAIT_NEVER_SLEPT;
    account->waited_before |= snapshot->wait_us == WAIT_NOT_READ;
}

static struct record_usage children_usage(const struct account *account)
{
    struct record_usage children = account->children;

    if (!account->exited && usage_cpu_us(account->children_polled) > usage_cpu_us(children)) {
        children.user_us = assembly_bounded(account->children_polled.user_us);
        children.system_us = assembly_bounded(account->children_polled.system_us);
    }
    return children;
}

void lifecycle_credit_silent_parent(struct assembly *assembly, uint32_t process)
{
    const struct process *child = process_at(assembly, process);
    struct account *parent = process_account(assembly, child->parent);

    if (!parent || !(parent->silent || process_at(assembly, child->parent)->bypasses_libc ||
                     (parent->pending && parent->pending->launch.silent) ||
                     !process_program(assembly, child->parent)))
        return;

    struct record_usage total = usage_plus(child->account->used, children_usage(child->account));
    total.max_rss_bytes = MAX_OF(total.max_rss_bytes, child->account->peak_bytes) + RSS_SLACK_BYTES;
    parent->children = usage_plus(parent->children, total);
}

static void end_process(struct assembly *assembly, uint32_t process, int64_t end_us,
                        enum ending ending, int status)
{
    struct process *ended = process_at(assembly, process);
    struct account *account = ended->account;

    if (status >= 0)
        ending = WIFEXITED(status) ? ENDING_EXIT : ENDING_SIGNAL;
    if (ended->program != NO_PROGRAM) {
        close_program(assembly, process, end_us, ending, ended->reaped || account->exited);
        if (status >= 0)
            process_program(assembly, process)->status =
                (uint8_t)(WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
    }
    ended->end_us = end_us;
    lifecycle_drop_account(ended);
}

void lifecycle_drop_account(struct process *process)
{
    struct account *account = process->account;

    if (!account)
        return;
    free(account->pending);
    free(account->points.items);
    free(account->unpaired.items);
    free(account->shell_calls.items);
    free(account);
    process->account = NULL;
}

void lifecycle_reap(struct assembly *assembly, uint32_t process, int status,
                    const struct record_usage *total)
{
    struct account *account = process_account(assembly, process);
    int64_t end_us = account->gone ? account->gone_us : assembly->now_us;

    lifecycle_commit_exec(assembly, process);

    int64_t cpu_at_exit_us = usage_cpu_us(account->used);
    if (total) {
        lifecycle_note_usage(assembly, process, usage_less(*total, children_usage(account)));
        if (!account->exited && total->max_rss_bytes > MAX_OF(account->inherited_rss_bytes,
                                                              account->children.max_rss_bytes))
            account->peak_bytes =
                MAX_OF(account->peak_bytes, assembly_bounded(total->max_rss_bytes));
    }
    /* A parent may be slow to wait. After its last record a process only gave back its memory. */
    if (account->exited)
        end_us = MIN_OF(end_us, account->exit_us + usage_cpu_us(account->used) - cpu_at_exit_us);
    process_at(assembly, process)->reaped = true;
    end_process(assembly, process, end_us, ENDING_UNKNOWN, status);
}

void lifecycle_settle(struct assembly *assembly, uint32_t process, enum ending otherwise)
{
    struct account *account = process_account(assembly, process);

    if (!account)
        return;
    lifecycle_commit_exec(assembly, process);
    account->exited |=
        account->exit_doubtful && account->last_seen_us < account->exit_us + DYING_US;
    if (account->exited)
        end_process(assembly, process, account->exit_us, ENDING_UNKNOWN, account->exit_status);
    else if (account->gone)
        end_process(assembly, process, account->gone_us, ENDING_UNKNOWN, -1);
    else if (otherwise == ENDING_UNFINISHED)
        end_process(assembly, process, assembly->latest_us, otherwise, -1);
    else
        end_process(assembly, process, account->last_seen_us, otherwise, -1);
}
