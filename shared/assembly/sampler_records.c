/* The records of the sampler: counters, and what polling saw of processes. */
#include "shared/assembly/actions.h"
#include "shared/assembly/arrivals.h"
#include "shared/assembly/command.h"
#include "shared/assembly/lifecycle.h"
#include "shared/assembly/points.h"
#include "shared/assembly/processes.h"

#include <math.h>
#include <string.h>

/* A process's start time in /proc is cut to a clock tick. */
#define TICK_US (10 * US_PER_MS)
/* An exec that has not failed after this long has succeeded. */
#define EXEC_LIMIT_US US_PER_S

enum {
    MAX_COUNTERS = 4096
};

static void apply_host(struct assembly *assembly, struct record *record)
{
    struct host *host = &assembly->build->host;

    /* The first is the build's own. A later sampler may be in a sandbox. */
    if (host->cores > 0)
        return;
    record_read_body(record, host, sizeof *host);
    host->name[sizeof host->name - 1] = '\0';
    host->kernel[sizeof host->kernel - 1] = '\0';
    host->architecture[sizeof host->architecture - 1] = '\0';
    if (!(host->cores > 0 && host->cores < 1e6))
        host->cores = 0;
}

static void apply_counter(struct assembly *assembly, struct record *record)
{
    struct build *build = assembly->build;
    struct counter_kind kind = {.name = record_take_text(record)};
    struct record_counter body;

    record_read_body(record, &body, sizeof body);
    kind.category = record_take_text(record);
    kind.unit = record_take_text(record);
    kind.is_integer = body.is_integer;
    if (map_get(&assembly->counter_by_id, body.id) != MAP_ABSENT || !*kind.name ||
        build->counters.count >= MAX_COUNTERS || build_find_counter(build, kind.name))
        return;
    map_put(&assembly->counter_by_id, body.id, (uint32_t)build->counters.count);
    build_add_counter(build, &kind);
}

static void apply_sample(struct assembly *assembly, struct record *record)
{
    struct account *root = process_account(assembly, 0);
    struct record_sample body;
    struct record_value entry;

    record_read_body(record, &body, sizeof body);

    int64_t cost_us = assembly_bounded(body.cost_ns) / NS_PER_US;
    assembly->sampler_us = assembly_bounded(assembly->sampler_us + cost_us);
    if (root && processes_same(assembly, record->header.origin.self, assembly->root)) {
        assembly->sampler_in_root_us = assembly_bounded(assembly->sampler_in_root_us + cost_us);
        root->last_seen_us = assembly->now_us;
    }
    while (record_take_entry(record, &entry, sizeof entry)) {
        uint32_t index = map_get(&assembly->counter_by_id, entry.id);

        if (index == MAP_ABSENT || !(fabs(entry.value) < 0x1p62))
            continue;

        struct counter *counter = &assembly->build->counters.items[index];
        size_t count = counter->points.count;
        int64_t last_us = count > 0 ? counter->points.items[count - 1].time_us : 0;
        counter_add(counter, MAX_OF(assembly->now_us, last_us), entry.value);
    }
}

/* A birth time that is up to a tick early must not give a child to an earlier program. */
static void date_after_parent(struct assembly *assembly, uint32_t index)
{
    struct process *child = process_at(assembly, index);

    if (child->program != NO_PROGRAM || child->parent == NO_PROCESS)
        return;

    const struct program *parent = process_program(assembly, child->parent);
    int64_t latest_us = MIN_OF(child->born_us + TICK_US, assembly->now_us);
    int64_t earliest_us = parent && parent->start_us <= latest_us
                              ? parent->start_us
                              : process_at(assembly, child->parent)->born_us;
    child->born_us = MAX_OF(child->born_us, MIN_OF(earliest_us, latest_us));
}

/* The process that was sighted, which is added if it is new; NO_PROCESS if it has ended since. */
static uint32_t find_sighted(struct assembly *assembly, const struct record_sighting *sighting)
{
    int64_t born_us = assembly_past_us(assembly, sighting->born_ns);
    uint32_t process = processes_find(assembly, sighting->subject.self);
    const struct process *known = process == NO_PROCESS ? NULL : process_at(assembly, process);

    if (known && (!known->account || known->account->exited)) {
        if (process == 0 || born_us <= (known->account ? known->account->exit_us : known->end_us))
            return NO_PROCESS;
        known = NULL;
    }
    if (!known || (process != 0 && born_us > known->account->last_seen_us + TICK_US))
        process = arrivals_add(assembly, sighting->subject.self, born_us);
    else if (known->program == NO_PROGRAM)
        process_at(assembly, process)->born_us = MIN_OF(known->born_us, born_us);
    arrivals_adopt(assembly, process, sighting->subject);
    date_after_parent(assembly, process);
    process_account(assembly, process)->last_seen_us = assembly->now_us;
    return process;
}

/* False if the sighting may be of the program that is about to call exec. */
static bool resolve_pending_exec(struct assembly *assembly, uint32_t process,
                                 const struct command_text *seen)
{
    const struct account *account = process_account(assembly, process);

    if (!account->pending)
        return true;

    struct command_text called = lifecycle_pending_command(account);
    if (!command_resembles(seen, &called) && !command_is_title(seen) &&
        assembly->now_us < account->pending->time_us + EXEC_LIMIT_US)
        return false;
    lifecycle_commit_exec(assembly, process);
    return true;
}

static void note_sighted_program(struct assembly *assembly, uint32_t process,
                                 const struct command_text *seen)
{
    struct account *account = process_account(assembly, process);
    const struct program *program = process_program(assembly, process);

    if (!program || program->forked) {
        lifecycle_begin_program(assembly, process, seen,
                                reported_itself(program) ? assembly->now_us
                                                         : process_at(assembly, process)->born_us,
                                SEEN_POLL);
    } else {
        struct command_text known = command_of(program);

        /* A program that writes records would have told of an exec. It has only renamed itself. */
        if ((account->silent || process_at(assembly, process)->bypasses_libc) &&
            !command_is_title(seen) && !command_resembles(seen, &known))
            lifecycle_begin_program(assembly, process, seen, assembly->now_us, SEEN_POLL);
    }
    /* The entries of this poll are stamped a moment before its sightings. */
    if (account->polls_count_from_us < 0)
        account->polls_count_from_us = 0;
}

static void apply_sighting(struct assembly *assembly, struct record *record)
{
    struct command_text seen = command_take(record);
    struct record_sighting body;

    record_read_body(record, &body, sizeof body);

    uint32_t process = processes_root_ended(assembly) ? NO_PROCESS : find_sighted(assembly, &body);
    if (process == NO_PROCESS)
        return;
    if (!body.never_execed) {
        if (resolve_pending_exec(assembly, process, &seen))
            note_sighted_program(assembly, process, &seen);
        process_at(assembly, process)->bypasses_libc = body.bypasses_libc;
    } else if (!process_program(assembly, process)) {
        lifecycle_begin_fork(assembly, process, SEEN_POLL);
        process_account(assembly, process)->silent = true;
        process_account(assembly, process)->polls_count_from_us = 0;
    }
}

static void note_gone(struct assembly *assembly, uint32_t process)
{
    struct account *account = process_account(assembly, process);

    /* What dies with the root was still running when the build ended. */
    if (account->gone || processes_root_ended(assembly))
        return;
    /* A poll that was written late speaks of an earlier user of the pid. */
    if (assembly->now_us < process_at(assembly, process)->born_us)
        return;
    if (!account->exited)
        lifecycle_credit_silent_parent(assembly, process);
    account->gone = true;
    account->gone_us = MAX_OF(assembly->now_us, account->last_seen_us);
}

static void note_poll(struct assembly *assembly, uint32_t process, const struct record_poll *poll)
{
    struct account *account = process_account(assembly, process);
    const struct program *program = process_program(assembly, process);

    if (!program || account->exited || account->gone || account->pending ||
        program->forked != (poll->never_execed != 0) || account->polls_count_from_us < 0 ||
        assembly->now_us < account->polls_count_from_us)
        return;
    lifecycle_note_usage(
        assembly, process,
        (struct record_usage){.user_us = poll->user_us, .system_us = poll->system_us});
    account->children_polled =
        (struct record_usage){.user_us = poll->child_user_us, .system_us = poll->child_system_us};
    account->peak_bytes = MAX_OF(account->peak_bytes, MIN_OF(poll->peak_bytes, ASSEMBLY_MAX_VALUE));
    account->wait_us = MAX_OF(account->wait_us, MIN_OF(poll->wait_us, ASSEMBLY_MAX_VALUE));
    account->last_seen_us = MAX_OF(account->last_seen_us, assembly->now_us);
    points_add(account, program, MAX_OF(assembly->now_us, program->start_us), poll->rss_bytes);
}

static void apply_poll(struct assembly *assembly, struct record *record)
{
    struct record_poll entry;

    while (record_take_entry(record, &entry, sizeof entry)) {
        uint32_t process = processes_find(assembly, entry.subject);

        if (!process_account(assembly, process))
            continue;
        if (entry.gone)
            note_gone(assembly, process);
        else
            note_poll(assembly, process, &entry);
    }
}

static void apply_shares(struct assembly *assembly, struct record *record)
{
    struct record_share entry;

    while (record_take_entry(record, &entry, sizeof entry)) {
        struct account *account =
            process_account(assembly, processes_find(assembly, entry.subject));

        if (account)
            points_add_share(account, &entry);
    }
}

void sampler_records_apply(struct assembly *assembly, struct record *record)
{
    static void (*const handlers[])(struct assembly *, struct record *) = {
        [RECORD_HOST] = apply_host,     [RECORD_COUNTER] = apply_counter,
        [RECORD_SAMPLE] = apply_sample, [RECORD_SIGHTING] = apply_sighting,
        [RECORD_POLL] = apply_poll,     [RECORD_SHARES] = apply_shares,
        [RECORD_ACTION] = actions_note,
    };
    uint16_t type = record->header.type;

    if (type < ARRAY_LEN(handlers) && handlers[type])
        handlers[type](assembly, record);
}
