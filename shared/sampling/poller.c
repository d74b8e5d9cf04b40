#include "shared/sampling/poller.h"

#include "shared/proc/region.h"
#include "shared/sampling/discovery.h"
#include "shared/sampling/fork_family.h"
#include "shared/sampling/ledger.h"
#include "shared/sampling/watched.h"
#include "shared/signal_safe/chars.h"
#include "shared/signal_safe/draft.h"
#include "shared/signal_safe/sys.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A round looks at the silent processes. Rounds are frequent while one of them may be about to
 * start a short program, and thin out to a share of the time since it stirred. */
#define MIN_ROUND_GAP_NS NS_PER_MS
#define MAX_ROUND_GAP_NS (10 * NS_PER_MS)
#define ROUND_GAP_SHARE 100
/* Most rounds read only a process's CPU clock. The gap between readings of /proc is this share of
 * its age. */
#define READING_GAP_SHARE 8
/* It is at work if it ran for this share of the time since the last round. */
#define WORKING_SHARE 4
#define YOUNG_FORK_NS (20 * NS_PER_MS)
#define FDS_GAP_NS NS_PER_S
/* How long an exec that was announced may take. */
#define ALERT_NS (50 * NS_PER_MS)

enum {
    MAX_ANCESTORS = 32,
    SPARE_DESCRIPTORS = 48,
};

struct poller {
    struct region own, list; /* that hold this struct, and `watched` */
    struct poll_writer writer;
    int proc_fd;
    int fd_limit; /* descriptors from here up are not kept open */
    struct discovery discovery;
    int64_t looked_ns;   /* when the last round began */
    int64_t searched_ns; /* and the last with a thorough discovery */
    int64_t stirred_ns;  /* when a silent process last started a child, lost one, or worked */
    int64_t alert_until_ns;
    int32_t overlooked;
    int32_t ancestors[MAX_ANCESTORS]; /* of the root: those who may adopt an orphan */
    struct watched *watched;          /* parents before their children */
    size_t count;
    struct ledger ledger;
};

static bool make_room(struct poller *poller)
{
    if (!region_reserve(&poller->list, (poller->count + 1) * sizeof *poller->watched))
        return false;
    poller->watched = poller->list.data;
    return true;
}

static struct watched *find(const struct poller *poller, int32_t pid)
{
    for (size_t i = 0; i < poller->count; i++)
        if (poller->watched[i].pid == pid)
            return &poller->watched[i];
    return NULL;
}

/* Negative if descriptors are short. */
static int keep_open(const struct poller *poller, int32_t pid, const char *name)
{
    char path[32];

    snprintf(path, sizeof path, "%d/%s", pid, name);

    int fd = sys_open(poller->proc_fd, path, O_RDONLY);
    if (fd < poller->fd_limit)
        return fd;
    SYS(close, fd);
    return -1;
}

static void watch(struct poller *poller, const struct process_stat *stat, struct watched *parent)
{
    struct watched watched;

    watched_init(&watched, stat, parent, poller->writer.origin.self.pid_space, poller->looked_ns);
    if (parent && watched.has_silent_parent) {
        parent->starts_others = true;
        poller->stirred_ns = sys_now_ns();
    }
    if (!make_room(poller))
        return;
    watched.stat_fd = keep_open(poller, stat->pid, "stat");
    watched.statm_fd = keep_open(poller, stat->pid, "statm");
    poller->watched[poller->count++] = watched;
}

/* An orphan is known by the journal's path in its environment. */
static bool is_our_orphan(struct poller *poller, const struct process_stat *stat)
{
    bool adopted = false;

    for (size_t i = 0; i < MAX_ANCESTORS; i++)
        adopted |= poller->ancestors[i] && poller->ancestors[i] == stat->parent_pid;
    return adopted && watched_has_ticket(stat->pid, &poller->writer);
}

static void consider(void *context, int32_t pid)
{
    struct poller *poller = context;
    struct process_stat stat;

    if (pid == poller->overlooked || find(poller, pid) ||
        !process_stat_read(poller->proc_fd, pid, &stat) || stat.state == 'Z')
        return;

    struct watched *parent = find(poller, stat.parent_pid);
    if (parent || is_our_orphan(poller, &stat))
        watch(poller, &stat, parent);
}

static void watch_root(struct poller *poller)
{
    struct process_stat stat;

    if (!process_stat_read(poller->proc_fd, poller->writer.ticket->root_pid, &stat)) {
        poller->ancestors[0] = 1;
        return;
    }
    watch(poller, &stat, NULL);
    for (size_t i = 0; i < MAX_ANCESTORS && stat.parent_pid > 0; i++) {
        poller->ancestors[i] = stat.parent_pid;
        if (!process_stat_read(poller->proc_fd, stat.parent_pid, &stat))
            break;
    }
}

static bool proc_shows_us(void)
{
    char link[16] = "";
    const char *digits = link;

    SYS(readlinkat, AT_FDCWD, "/proc/self", link, sizeof link - 1);
    return chars_take_number(&digits) == sys_getpid();
}

struct poller *poller_open(const struct ticket *ticket, const struct record_origin *origin,
                           int journal_fd)
{
    struct region own = {0};
    struct rlimit limit = {0};

    if (!proc_shows_us() || !region_reserve(&own, sizeof(struct poller)))
        return NULL;

    struct poller *poller = own.data;
    getrlimit(RLIMIT_NOFILE, &limit);
    poller->own = own;
    poller->writer = (struct poll_writer){ticket, *origin, .journal_fd = journal_fd};
    poller->stirred_ns = sys_now_ns();
    poller->proc_fd = sys_open(AT_FDCWD, "/proc", O_RDONLY | O_DIRECTORY);
    poller->fd_limit = (int)MIN_OF(limit.rlim_cur, 4096) - SPARE_DESCRIPTORS;
    discovery_open(&poller->discovery, poller->proc_fd, ticket->root_pid);
    watch_root(poller);
    return poller;
}

void poller_close(struct poller *poller)
{
    struct region own = poller->own;

    for (size_t i = 0; i < poller->count; i++)
        watched_close(&poller->watched[i]);
    ledger_free(&poller->ledger);
    region_free(&poller->list);
    region_free(&poller->writer.arguments);
    region_free(&poller->writer.variables);
    region_free(&poller->writer.file);
    discovery_close(&poller->discovery);
    SYS(close, poller->proc_fd);
    region_free(&own);
}

/* The process whose memory a fork has copied: its parent, or for an orphan any relative. A stack
 * stays where exec put it. NULL if there is none. */
static struct watched *find_original(const struct poller *poller, const struct watched *fork)
{
    struct watched *parent = find(poller, fork->stat.parent_pid);

    if (parent && parent->stat.stack_address == fork->stat.stack_address)
        return parent;
    for (struct watched *older = poller->watched; fork->stat.stack_address && older < fork; older++)
        if (older->stat.stack_address == fork->stat.stack_address)
            return older;
    return NULL;
}

static void update_footprint(const struct poller *poller, struct watched *watched)
{
    struct watched *original = watched->stat.never_execed ? find_original(poller, watched) : NULL;

    watched->borrows_memory = original && watched->is_unplaced &&
                              original->stat.virtual_bytes == watched->stat.virtual_bytes &&
                              original->rss_bytes == watched->rss_bytes;
    if (watched->borrows_memory)
        return;
    watched_weigh(watched, poller->proc_fd);
    if (original && watched->is_unplaced)
        fork_family_join(&watched->footprint, &original->footprint);
    watched->is_unplaced = false;
}

static int64_t settle_memory(struct poller *poller, int64_t now_ns)
{
    struct footprint *all = NULL, **last = &all;

    for (size_t i = 0; i < poller->count; i++) {
        struct watched *watched = &poller->watched[i];

        if (watched->is_fresh)
            update_footprint(poller, watched);
        if (!watched->borrows_memory) {
            *last = &watched->footprint;
            last = &watched->footprint.next;
        }
    }
    *last = NULL;
    return ledger_settle(&poller->ledger, all, poller->proc_fd, now_ns);
}

static void add_to_totals(const struct watched *watched, struct poll_totals *totals)
{
    totals->cpu_ns += watched->cpu_ns;
    if (watched->fds >= 0)
        totals->fds = MAX_OF(totals->fds, 0) + watched->fds;
}

/* A poll is stamped with the time at which its processes were as it says. */
static void begin_poll(const struct poller *poller, struct draft *draft, int64_t time_ns)
{
    struct record_header *header = (struct record_header *)draft->small;

    draft_begin(draft, RECORD_POLL, &poller->writer.origin, NULL, 0);
    header->wall_ns -= header->time_ns - time_ns;
    header->time_ns = time_ns;
}

/* Nobody else times the child of a silent parent. Its start is taken from the round before it was
 * found, and so is its end, or it would seem to overlap the next. */
static void write_end(struct poller *poller, const struct watched *watched)
{
    struct record_poll last, gone = {.subject = watched->origin.self, .gone = true};
    struct process_stat stat;
    struct draft draft;

    /* If its pid is in use again, the entry would end the wrong process. */
    if (process_stat_read(poller->proc_fd, watched->pid, &stat) && stat.state != 'Z' &&
        stat.state != 'X')
        return;
    begin_poll(poller, &draft,
               watched->has_silent_parent && watched->silent
                   ? MAX_OF(watched->alive_ns, watched->born_ns)
                   : poller->looked_ns);
    if (watched_report_last(watched, &last))
        draft_add(&draft, &last, sizeof last);
    draft_add(&draft, &gone, sizeof gone);
    draft_send(&draft, poller->writer.journal_fd);
}

static void forget(struct poller *poller, struct watched *watched, int64_t now_ns)
{
    struct watched *parent = find(poller, watched->stat.parent_pid);

    write_end(poller, watched);
    watched_close(watched);
    if (parent && parent->silent) {
        parent->has_reaped = true;
        poller->stirred_ns = now_ns;
    }
}

/* A process that has yet to call exec, or to be sighted after it, may be gone at the next round. */
static bool is_unknown(const struct watched *watched, int64_t now_ns)
{
    return !watched->program_mark ||
           (watched->stat.never_execed && now_ns - watched->born_ns < ALERT_NS);
}

/* Whether to read it between two samples. */
static bool is_due(const struct poller *poller, const struct watched *watched, int64_t now_ns)
{
    if ((watched->silent || watched->has_silent_parent) && is_unknown(watched, now_ns))
        return true;
    if (!watched->silent)
        return now_ns < poller->alert_until_ns ||
               (!watched->program_mark && poller->searched_ns == now_ns);

    int64_t gap_ns = watched->has_reaped ? 0 : (now_ns - watched->born_ns) / READING_GAP_SHARE;
    return now_ns - watched->read_ns >= MAX_OF(gap_ns, MAX_ROUND_GAP_NS);
}

/* False once it has ended. */
static bool look_at(struct poller *poller, struct watched *watched, int64_t now_ns, bool is_sample)
{
    bool wants_reading = is_sample || is_due(poller, watched, now_ns);
    int64_t cpu_before_ns = watched->cpu_ns, before_ns = watched->alive_ns;
    struct process_stat stat;

    if (!wants_reading && !watched->silent && !watched->has_silent_parent)
        return true;

    bool has_clock = watched_read_clock(watched, now_ns);
    if (watched->silent && watched->starts_others &&
        (watched->cpu_ns - cpu_before_ns) * WORKING_SHARE > now_ns - before_ns)
        poller->stirred_ns = now_ns;
    if (has_clock &&
        (!wants_reading || (watched_is_still(watched, now_ns) && !is_unknown(watched, now_ns))))
        return true;
    if (!watched_read(watched, poller->proc_fd, now_ns, &stat))
        return false;

    /* Most forks call exec at once. Time spent on one now could make the next round miss that. */
    if (stat.never_execed && watched->has_silent_parent && !watched->starts_others &&
        now_ns - watched->born_ns < YOUNG_FORK_NS)
        return true;

    bool was_silent = watched->silent;
    watched_update(watched, &stat, &poller->writer);
    if (watched->silent && !was_silent && watched->starts_others)
        poller->stirred_ns = now_ns;
    if (is_sample && now_ns - watched->counted_fds_ns >= FDS_GAP_NS) {
        watched->fds = process_count_fds(poller->proc_fd, watched->pid);
        watched->counted_fds_ns = now_ns;
    }
    return true;
}

/* Adds an entry to the poll for each process that is due, and sends it with their shares. */
static void report(struct poller *poller, int64_t now_ns)
{
    struct record_poll entry;
    struct draft draft;
    bool has_shares = false;

    begin_poll(poller, &draft, now_ns);
    for (size_t i = 0; i < poller->count; i++) {
        if (watched_report(&poller->watched[i], now_ns, &entry))
            draft_add(&draft, &entry, sizeof entry);
        poller->watched[i].is_fresh = false;
    }
    for (size_t i = 0; i < poller->count; i++) {
        const struct watched *watched = &poller->watched[i];
        struct record_share share = {watched->origin.self, watched->rss_bytes,
                                     watched->footprint.data_bytes, watched->footprint.code_bytes};

        if (watched->reported_ns != now_ns)
            continue;
        if (!has_shares)
            draft_begin_another(&draft, RECORD_SHARES, &poller->writer.origin, NULL, 0);
        has_shares = true;
        draft_add(&draft, &share, sizeof share);
    }
    if (draft.size > sizeof(struct record_header))
        draft_send(&draft, poller->writer.journal_fd);
}

static void look_at_all(struct poller *poller, int64_t now_ns, bool is_sample)
{
    size_t kept = 0;

    for (size_t i = 0; i < poller->count; i++) {
        struct watched *watched = &poller->watched[i];

        if (!look_at(poller, watched, now_ns, is_sample))
            forget(poller, watched, now_ns);
        else if (kept++ != i)
            poller->watched[kept - 1] = *watched;
    }
    poller->count = kept;
}

static bool has_fresh(const struct poller *poller)
{
    for (size_t i = 0; i < poller->count; i++)
        if (poller->watched[i].is_fresh)
            return true;
    return false;
}

void poller_run(struct poller *poller, struct poll_totals *totals)
{
    int64_t now_ns = sys_now_ns();
    bool is_thorough = totals || now_ns - poller->searched_ns >= MAX_ROUND_GAP_NS;

    discovery_run(&poller->discovery, !is_thorough, consider, poller);
    poller->looked_ns = now_ns;
    if (is_thorough)
        poller->searched_ns = now_ns;
    look_at_all(poller, now_ns, totals);
    if (!totals && !has_fresh(poller))
        return;

    int64_t memory_bytes = settle_memory(poller, now_ns);
    if (totals) {
        *totals = (struct poll_totals){memory_bytes, ledger_is_unsure(&poller->ledger),
                                       .fds = UNMEASURED};
        for (size_t i = 0; i < poller->count; i++)
            add_to_totals(&poller->watched[i], totals);
    }
    report(poller, now_ns);
}

void poller_overlook(struct poller *poller, int32_t pid)
{
    poller->overlooked = pid;
}

void poller_alert(struct poller *poller)
{
    poller->alert_until_ns = sys_now_ns() + ALERT_NS;
}

/* The launcher may look before the root's exec is through. It is not yet known to be silent. */
static bool is_unsighted_root(const struct poller *poller, const struct watched *watched)
{
    return !watched->program_mark && watched->pid == poller->writer.ticket->root_pid;
}

int64_t poller_next_ns(const struct poller *poller)
{
    int64_t gap_ns = (poller->looked_ns - poller->stirred_ns) / ROUND_GAP_SHARE;
    int64_t next_ns = INT64_MAX;

    if (poller->looked_ns < poller->alert_until_ns)
        return poller->looked_ns + MIN_ROUND_GAP_NS;
    for (size_t i = 0; i < poller->count; i++) {
        if (poller->watched[i].silent && poller->watched[i].starts_others)
            return poller->looked_ns + MIN_OF(MAX_OF(gap_ns, MIN_ROUND_GAP_NS), MAX_ROUND_GAP_NS);
        if (poller->watched[i].silent || is_unsighted_root(poller, &poller->watched[i]))
            next_ns = poller->looked_ns + MAX_ROUND_GAP_NS;
    }
    return next_ns;
}
