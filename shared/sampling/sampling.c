#include "shared/sampling/sampling.h"

#include "shared/model/counter_names.h"
#include "shared/proc/machine.h"
#include "shared/sampling/poller.h"
#include "shared/session/session.h"
#include "shared/signal_safe/draft.h"
#include "shared/signal_safe/sys.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SHORT_TURN_NS (100 * NS_PER_US)
#define HIGHEST_PRIORITY (-20)
/* The machine counts CPU time in ticks of this length. */
#define SHORT_BUILD_NS (10 * NS_PER_MS)
/* A build that has used next to no CPU for this long is idle. It is looked at less often, up to a
 * limit, and its samples are spaced so that they add 13 MB a day to the journal. */
#define IDLE_AFTER_NS (5 * NS_PER_S)
#define IDLE_CPU_NS (IDLE_AFTER_NS / 30)
#define IDLE_RECORD_BYTES                                                   \
    (8 * KIB) /* about a dozen processes, which may be too short to be seen \
               */
#define IDLE_SLOWDOWN 4
#define MAX_IDLE_INTERVAL_NS (400 * NS_PER_MS)
#define IDLE_BYTES_PER_S 150

struct sample {
    struct sampling *sampling;
    struct draft draft;
    struct draft names; /* of the counters that are new in it */
    bool has_names;
};

static void send_draft(struct sampling *sampling, struct draft *draft)
{
    if (draft_send(draft, sampling->journal_fd) != 0) {
        sampling->has_lost_records = true;
    } else if (sampling->has_lost_records) {
        session_warn(sampling->journal_fd, "the journal could not be written for a while, so "
                                           "processes and counters are missing");
        sampling->has_lost_records = false;
    }
}

static void write_host(struct sampling *sampling)
{
    struct host host;
    struct draft draft;

    machine_describe(sampling->machine, &host);
    draft_begin(&draft, RECORD_HOST, &sampling->origin, &host, sizeof host);
    send_draft(sampling, &draft);
}

void sampling_open(struct sampling *sampling, const struct ticket *ticket, int journal_fd,
                   int64_t counted_cpu_ns)
{
    struct machine_options options = {"/proc", sysconf(_SC_PAGESIZE), .extended = true};

    *sampling = (struct sampling){
        .ticket = ticket,
        .origin = session_origin(),
        .journal_fd = journal_fd,
        .machine = machine_open(&options),
        .next_sample_ns = sys_now_ns(),
        .counted_cpu_ns = counted_cpu_ns,
    };
    sampling->poller = poller_open(ticket, &sampling->origin, journal_fd);
    if (!sampling->poller)
        session_warn(journal_fd, "/proc is missing or shows other processes, so memory use and "
                                 "programs that cannot load the probe were not watched");
    if (sampling->machine)
        write_host(sampling);
}

void sampling_close(struct sampling *sampling)
{
    if (sampling->poller)
        poller_close(sampling->poller);
    machine_close(sampling->machine);
    if (sampling->has_priority)
        SYS(setpriority, PRIO_PROCESS, 0, 0);
}

/* An id is a hash of the name, so that samplers which take over from each other agree. */
static uint32_t name_counter(struct sample *sample, const struct counter_kind *kind)
{
    struct sampling *sampling = sample->sampling;
    uint32_t id = (uint32_t)hash_text(kind->name) | 1;
    uint32_t slot = id / 2 % SAMPLING_NAMED_SLOTS;
    struct record_counter body = {id, kind->is_integer};

    for (int tries = 0; tries < 8 && sampling->named[slot] && sampling->named[slot] != id; tries++)
        slot = (slot + 1) % SAMPLING_NAMED_SLOTS;
    if (sampling->named[slot] == id)
        return id;
    (sample->has_names ? draft_begin_another : draft_begin)(&sample->names, RECORD_COUNTER,
                                                            &sampling->origin, &body, sizeof body);
    draft_add_text(&sample->names, kind->name);
    draft_add_text(&sample->names, kind->category);
    draft_add_text(&sample->names, kind->unit);
    sample->has_names = true;
    sampling->named[slot] = id;
    return id;
}

static void add_value(void *context, const struct counter_kind *kind, double value)
{
    struct sample *sample = context;
    struct record_value entry = {name_counter(sample, kind), value};

    draft_add(&sample->draft, &entry, sizeof entry);
}

/* A process that ends takes its CPU time out of the total, so a fall is activity too. */
static void note_activity(struct sampling *sampling, const struct poll_totals *totals,
                          int64_t now_ns)
{
    int64_t cpu_ns = totals->cpu_ns;

    if (sampling->origin.self.pid == sampling->ticket->root_pid)
        cpu_ns -= sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);

    bool is_active = !sampling->active_ns || sampling->bytes_since_mark > IDLE_RECORD_BYTES ||
                     llabs(cpu_ns - sampling->marked_cpu_ns) > IDLE_CPU_NS;
    if (is_active)
        sampling->active_ns = now_ns;
    if (is_active || now_ns - sampling->marked_ns > IDLE_AFTER_NS) {
        sampling->marked_cpu_ns = cpu_ns;
        sampling->marked_ns = now_ns;
        sampling->bytes_since_mark = 0;
    }
}

static bool is_idle(const struct sampling *sampling, int64_t now_ns)
{
    return sampling->active_ns && now_ns - sampling->active_ns >= IDLE_AFTER_NS;
}

static int64_t interval_now_ns(const struct sampling *sampling)
{
    int64_t interval_ns = sampling->ticket->interval_ns;

    if (!is_idle(sampling, sys_now_ns()))
        return interval_ns;
    return MAX_OF(interval_ns, MIN_OF(IDLE_SLOWDOWN * interval_ns, MAX_IDLE_INTERVAL_NS));
}

static void add_build_totals(struct sample *sample, const struct poll_totals *totals)
{
    static const struct counter_kind memory = {COUNTER_BUILD_MEMORY, "build", "bytes", true};
    static const struct counter_kind fds = {COUNTER_FDS_PROCESS, "process", "count", true};

    add_value(sample, &memory, (double)totals->memory_bytes);
    if (totals->fds >= 0)
        add_value(sample, &fds, (double)totals->fds);
}

static void write_sample(struct sampling *sampling, const struct poll_totals *totals)
{
    struct sample sample = {.sampling = sampling};
    struct record_sample body = {0};

    draft_begin(&sample.draft, RECORD_SAMPLE, &sampling->origin, &body, sizeof body);
    sampling->sampled_ns = sys_now_ns();
    if (sampling->machine)
        machine_sample(sampling->machine, sampling->sampled_ns,
                       &(struct counter_sink){add_value, &sample});
    if (sampling->poller)
        add_build_totals(&sample, totals);
    if (sample.has_names && draft_send(&sample.names, sampling->journal_fd) != 0)
        memset(sampling->named, 0, sizeof sampling->named);
    body.cost_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID) - sampling->counted_cpu_ns;
    sampling->counted_cpu_ns += body.cost_ns;
    sampling->sample_size = (int64_t)sample.draft.size;
    memcpy(sample.draft.bytes + sizeof(struct record_header), &body, sizeof body);
    send_draft(sampling, &sample.draft);
}

static void take_sample(struct sampling *sampling, bool is_last)
{
    int64_t now_ns = sys_now_ns(), limit = sampling->ticket->detail_limit_bytes;
    int64_t size = SYS(lseek, sampling->journal_fd, 0, SEEK_END);
    struct poll_totals totals = {0};

    sampling->bytes_since_mark += size - sampling->journal_size;
    sampling->is_full = size > TICKET_FULL_LIMIT_FACTOR * limit;
    if (sampling->is_full && !is_last)
        return;
    if (sampling->poller) {
        poller_run(sampling->poller, &totals);
        note_activity(sampling, &totals, now_ns);
    }
    if (totals.is_memory_unsure && !sampling->has_doubted_memory) {
        session_warn(sampling->journal_fd,
                     "the build's memory is an estimate in places: which pages its processes "
                     "share could not be read, or would have cost too much to read");
        sampling->has_doubted_memory = true;
    }

    bool is_sparse = size > limit || is_idle(sampling, now_ns);
    if (is_last || !is_sparse ||
        now_ns - sampling->sampled_ns >= sampling->sample_size * (NS_PER_S / IDLE_BYTES_PER_S))
        write_sample(sampling, &totals);
    sampling->journal_size = SYS(lseek, sampling->journal_fd, 0, SEEK_END);
}

/* On a busy machine, the wait for a core is longer than the life of a short program. Since Linux
 * 6.12 it is less for a thread that asks for short turns. A higher priority, if it is allowed, does
 * more still; a build that was made nice does not ask for that. */
static void hurry(struct sampling *sampling)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime_ns, deadline_ns, period_ns;
    } attributes = {0};

    sampling->has_hurried = true;
    if (SYS(sched_getattr, 0, &attributes, sizeof attributes) != 0 ||
        attributes.policy != SCHED_OTHER)
        return;
    attributes.runtime_ns = SHORT_TURN_NS;
    SYS(sched_setattr, 0, &attributes);
    sampling->has_priority =
        attributes.nice == 0 && SYS(setpriority, PRIO_PROCESS, 0, HIGHEST_PRIORITY) == 0;
}

static int64_t next_poll_ns(const struct sampling *sampling)
{
    return sampling->poller && !sampling->is_full ? poller_next_ns(sampling->poller) : INT64_MAX;
}

void sampling_overlook(struct sampling *sampling, int32_t pid)
{
    if (sampling->poller)
        poller_overlook(sampling->poller, pid);
}

void sampling_alert(struct sampling *sampling)
{
    if (sampling->poller)
        poller_alert(sampling->poller);
}

void sampling_conclude(struct sampling *sampling)
{
    int64_t age_ns = sys_clock_ns(CLOCK_REALTIME) - sampling->ticket->start_time_ns;

    if (!sampling->sampled_ns || age_ns < 0 || age_ns > SHORT_BUILD_NS)
        take_sample(sampling, true);
}

int64_t sampling_step(struct sampling *sampling)
{
    int64_t now_ns = sys_now_ns();

    if (now_ns >= sampling->next_sample_ns) {
        take_sample(sampling, false);

        int64_t interval_ns = interval_now_ns(sampling);
        /* Samples that were missed, as by a stopped build, are not made up for. */
        sampling->next_sample_ns +=
            ((sys_now_ns() - sampling->next_sample_ns) / interval_ns + 1) * interval_ns;
    } else if (now_ns >= next_poll_ns(sampling)) {
        if (!sampling->has_hurried)
            hurry(sampling);
        poller_run(sampling->poller, NULL);
    }
    return MIN_OF(sampling->next_sample_ns, next_poll_ns(sampling));
}
