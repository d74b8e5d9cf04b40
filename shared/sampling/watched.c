#include "shared/sampling/watched.h"

#include "shared/sampling/action.h"
#include "shared/signal_safe/draft.h"
#include "shared/signal_safe/executable.h"
#include "shared/signal_safe/measure.h"
#include "shared/signal_safe/roots.h"
#include "shared/signal_safe/secret_values.h"
#include "shared/signal_safe/sys.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Entries for a steady process come further apart as it ages, up to this. */
#define MAX_REPORT_GAP_NS (2 * NS_PER_S)
/* A process that runs for at most one part in this many of the time, as a watcher does, is reported
 * still less often. */
#define STIRRING_SHARE 50
#define MAX_STIRRING_GAP_NS (60 * NS_PER_S)
/* A program with the probe gives its own peak and wait as it ends, so these are only for a kill. */
#define DETAIL_GAP_NS NS_PER_S
/* What the sampler may use between reading its process's CPU clock and its own. */
#define CLOCKS_APART_NS (20 * NS_PER_US)

enum {
    FILE_PATH_SIZE = MEASURE_FOLDER_SIZE + 16,
    MAX_SECRET_VARIABLES = 64,
    MAX_CLOCK_TRIES = 4,
};

static int64_t tick_ns(void)
{
    return NS_PER_S / sysconf(_SC_CLK_TCK);
}

static const char *file_of(char path[FILE_PATH_SIZE], int32_t pid, const char *name)
{
    snprintf(path, FILE_PATH_SIZE, "/proc/%d/%s", pid, name);
    return path;
}

/* /proc counts from boot. Losing the core between the two clocks would shift the result, and a
 * process that seems born late is taken for a new user of its pid. */
static int64_t birth_ns(const struct process_stat *stat)
{
    for (int tries = 1;; tries++) {
        int64_t now_ns = sys_now_ns();
        int64_t age_ns = sys_clock_ns(CLOCK_BOOTTIME) - stat->start_ticks * tick_ns();

        if (sys_now_ns() - now_ns < NS_PER_MS || tries == MAX_CLOCK_TRIES)
            return now_ns - MAX_OF(age_ns, 0);
    }
}

void watched_init(struct watched *watched, const struct process_stat *stat,
                  const struct watched *parent, uint32_t own_pid_space, int64_t earliest_ns)
{
    char folder[MEASURE_FOLDER_SIZE];

    measure_folder(stat->pid, folder);

    struct record_process self = {stat->pid, measure_pid_space(folder)};
    if (self.pid_space && self.pid_space != own_pid_space)
        self.pid = (int32_t)measure_status(folder, "NSpid:");
    if (!self.pid_space || self.pid <= 0)
        self = (struct record_process){stat->pid, own_pid_space};
    *watched = (struct watched){
        .pid = stat->pid,
        .stat_fd = -1,
        .statm_fd = -1,
        .has_sampler = stat->pid == sys_getpid(),
        .origin = {self, parent ? parent->origin.self : (struct record_process){0}},
        .start_ticks = stat->start_ticks,
        .born_ns = birth_ns(stat),
        .has_silent_parent = parent && parent->silent,
    };
    if (earliest_ns < watched->born_ns + tick_ns())
        watched->born_ns = MAX_OF(watched->born_ns, earliest_ns);
}

/* The id that clock_getcpuclockid would give, without its system call. */
static clockid_t cpu_clock_of(int32_t pid)
{
    return (clockid_t)(~(uint32_t)pid << 3 | 2);
}

bool watched_read_clock(struct watched *watched, int64_t now_ns)
{
    int64_t cpu_ns = sys_clock_ns(cpu_clock_of(watched->pid));

    /* A clock that has gone back is that of the pid's next user. */
    if (cpu_ns < watched->cpu_ns)
        return false;
    watched->cpu_ns = cpu_ns;
    watched->work_ns = cpu_ns - (watched->has_sampler ? sys_clock_ns(CLOCK_THREAD_CPUTIME_ID) : 0);
    watched->alive_ns = now_ns;
    return true;
}

bool watched_is_still(const struct watched *watched, int64_t now_ns)
{
    /* The kernel can take memory from a process that does not run, so no reading holds for long. */
    return watched->cpu_ns > 0 &&
           llabs(watched->work_ns - watched->read_work_ns) <=
               (watched->has_sampler ? CLOCKS_APART_NS : 0) &&
           watched->program_mark && now_ns - watched->read_ns < MAX_REPORT_GAP_NS;
}

bool watched_read(struct watched *watched, int proc_fd, int64_t now_ns, struct process_stat *stat)
{
    char text[1024];
    bool found =
        watched->stat_fd < 0
            ? process_stat_read(proc_fd, watched->pid, stat)
            : process_stat_parse(text, sys_read_text(watched->stat_fd, text, sizeof text, 0), stat);

    watched->read_work_ns = watched->work_ns;
    watched->read_ns = now_ns;
    /* A process whose main thread has left shows as a zombie while its other threads run. */
    return found && stat->start_ticks == watched->start_ticks &&
           ((stat->state != 'Z' && stat->state != 'X') || stat->threads > 1);
}

/* The strings of such a file, end to end. */
static struct span read_strings(struct region *room, int32_t pid, const char *name)
{
    char path[FILE_PATH_SIZE];
    size_t size = region_read_file(room, file_of(path, pid, name));

    return (struct span){size > 0 ? room->data : "", size};
}

static void mask_with_variables(struct draft *draft, size_t start, struct span variables)
{
    char *secrets[MAX_SECRET_VARIABLES + 1];
    size_t count = 0;

    for (const char *next = variables.start;
         next < variables.start + variables.size && count < MAX_SECRET_VARIABLES;
         next += strlen(next) + 1)
        if (secret_name_matches(next, strcspn(next, "=")))
            secrets[count++] = (char *)next;
    secrets[count] = NULL;
    draft_mask(draft, start, secrets);
}

static bool holds_ticket(struct span variables, const struct ticket *ticket)
{
    return memmem(variables.start, variables.size, ticket->journal, strlen(ticket->journal) + 1);
}

bool watched_has_ticket(int32_t pid, struct poll_writer *writer)
{
    return holds_ticket(read_strings(&writer->variables, pid, "environ"), writer->ticket);
}

/* A probe hands the ticket on whatever the environment, but a silent parent may leave it out. */
static bool is_silent(const struct watched *watched, const struct executable *executable,
                      struct span variables, const struct ticket *ticket)
{
    char path[FILE_PATH_SIZE];
    struct stat info = {0};

    SYS(newfstatat, AT_FDCWD, file_of(path, watched->pid, ""), &info);
    return !executable_can_report(executable) || info.st_uid != SYS(geteuid) ||
           (watched->has_silent_parent && !holds_ticket(variables, ticket));
}

/* False if it is in the middle of an exec or an exit, when it has no arguments to read. */
static bool write_sighting(struct watched *watched, struct poll_writer *writer)
{
    struct span arguments = read_strings(&writer->arguments, watched->pid, "cmdline");
    struct span variables = read_strings(&writer->variables, watched->pid, "environ");
    char path[FILE_PATH_SIZE];
    struct executable executable;
    struct draft draft;

    if (arguments.size == 0)
        return false;
    executable_inspect(AT_FDCWD, file_of(path, watched->pid, "exe"), &executable);
    watched->silent = is_silent(watched, &executable, variables, writer->ticket);

    struct record_sighting body = {watched->origin, watched->born_ns, watched->stat.never_execed,
                                   executable.is_go};
    draft_begin(&draft, RECORD_SIGHTING, &writer->origin, &body, sizeof body);

    size_t command = draft.size;
    draft_add_link(&draft, path);
    draft_add_link(&draft, file_of(path, watched->pid, "cwd"));
    draft_add(&draft, arguments.start, arguments.size);
    mask_with_variables(&draft, command, variables);
    /* A static program is not told of the secrets that it lost on the way. */
    if (watched->silent) {
        mask_with_variables(&draft, command,
                            read_strings(&writer->file, watched->origin.parent.pid, "environ"));
        mask_with_variables(&draft, command, read_strings(&writer->file, sys_getpid(), "environ"));
    }
    draft_send(&draft, writer->journal_fd);
    if (watched->has_silent_parent && !watched->stat.never_execed)
        action_write(writer, watched->origin.self, arguments, variables);
    return true;
}

/* An exec moves the stack, if addresses are random, and gives a new name. But a program may also
 * name itself. Of another user's process, only the name can be seen. */
static uint64_t mark_program(struct watched *watched, const struct process_stat *stat)
{
    char path[FILE_PATH_SIZE];
    struct stat exe = {0};

    if (stat->stack_address != watched->stat.stack_address ||
        strcmp(stat->name, watched->stat.name) != 0) {
        SYS(newfstatat, AT_FDCWD, file_of(path, watched->pid, "exe"), &exe);
        watched->exe_mark = exe.st_ino ? exe.st_ino : hash_text(stat->name);
    }
    return hash_mix(watched->exe_mark, stat->stack_address + stat->never_execed) | 1;
}

static void restart_footprint(struct watched *watched, const struct process_stat *stat)
{
    page_set_free(&watched->footprint.data_pages);
    watched->footprint = (struct footprint){
        .pid = watched->pid,
        .name = hash_text(stat->name) | 1,
        .family = hash_mix((uint64_t)watched->pid, (uint64_t)watched->read_ns),
    };
    watched->is_unplaced = true;
}

void watched_update(struct watched *watched, const struct process_stat *stat,
                    struct poll_writer *writer)
{
    uint64_t mark = mark_program(watched, stat);

    /* A new name alone leaves it with the memory that it had. */
    if (!watched->footprint.name || stat->stack_address != watched->stat.stack_address ||
        stat->never_execed != watched->stat.never_execed)
        restart_footprint(watched, stat);
    watched->stat = *stat;
    watched->is_fresh = true;
    watched->rss_bytes = stat->rss_pages * sysconf(_SC_PAGESIZE);
    if (mark == watched->program_mark || !write_sighting(watched, writer))
        return;
    watched->program_mark = mark;
    watched->alive_ns = sys_now_ns();
    watched->starts_others |= !stat->never_execed && roots_include(NULL, stat->name);
    watched->reported_ns = 0;
}

void watched_weigh(struct watched *watched, int proc_fd)
{
    struct footprint *footprint = &watched->footprint;
    struct resident *resident = &footprint->resident;

    footprint->faulted_bytes = watched->stat.minor_faults * sysconf(_SC_PAGESIZE);
    if (resident->anonymous_bytes + resident->mapped_bytes != watched->rss_bytes &&
        !(watched->statm_fd < 0 ? resident_read(proc_fd, watched->pid, resident)
                                : resident_read_again(watched->statm_fd, resident)))
        *resident = (struct resident){0};
}

static bool has_changed_much(int64_t bytes, int64_t before_bytes)
{
    return llabs(bytes - before_bytes) > MAX_OF(before_bytes / 10, MIB);
}

static bool is_due(const struct watched *watched, int64_t ticks, int64_t now_ns)
{
    int64_t growth = llabs(watched->rss_bytes - watched->reported_rss_bytes);
    bool only_stirs = growth <= MIB && (ticks - watched->reported_ticks) * tick_ns() <=
                                           (now_ns - watched->reported_ns) / STIRRING_SHARE;
    int64_t gap_ns = MIN_OF((now_ns - watched->born_ns) / 8,
                            only_stirs ? MAX_STIRRING_GAP_NS : MAX_REPORT_GAP_NS);

    if (!watched->reported_ns || (watched->is_fresh && watched->has_reaped) ||
        has_changed_much(watched->rss_bytes, watched->reported_rss_bytes) ||
        has_changed_much(watched->footprint.data_bytes, watched->reported_data_bytes))
        return true;
    /* What came too soon for an entry must still get one if the process then stands still. */
    return (watched->is_fresh || watched->alive_ns == now_ns) &&
           (growth > 0 || ticks != watched->reported_ticks) &&
           now_ns - watched->reported_ns >= gap_ns;
}

/* The process's CPU clock is exact, and its ticks tell only the split. */
static void fill_cpu(const struct process_stat *stat, int64_t cpu_ns, struct record_poll *entry)
{
    int64_t ticks = stat->user_ticks + stat->system_ticks, tick_us = tick_ns() / NS_PER_US;
    int64_t cpu_us = cpu_ns <= 0 ? ticks * tick_us : cpu_ns / NS_PER_US;

    entry->system_us = MIN_OF(stat->system_ticks * tick_us, cpu_us);
    entry->user_us = cpu_us - entry->system_us;
    entry->child_user_us = stat->child_user_ticks * tick_us;
    entry->child_system_us = stat->child_system_ticks * tick_us;
}

/* A thread's wait leaves the kernel's books with the thread, so a fall in the sum is kept. */
static int64_t total_wait_us(struct watched *watched, const struct process_stat *stat,
                             const char *folder)
{
    int64_t live_us = stat->threads > 1 ? measure_wait_us(folder, (int32_t)SYS(gettid))
                                        : measure_main_wait_us(folder);

    if (live_us < 0)
        return UNMEASURED;
    watched->ended_wait_us += MAX_OF(watched->live_wait_us - live_us, 0);
    watched->live_wait_us = live_us;
    return watched->ended_wait_us + live_us;
}

bool watched_report(struct watched *watched, int64_t now_ns, struct record_poll *entry)
{
    const struct process_stat *stat = &watched->stat;
    int64_t ticks =
        stat->user_ticks + stat->system_ticks + stat->child_user_ticks + stat->child_system_ticks;
    char folder[MEASURE_FOLDER_SIZE];

    if (!is_due(watched, ticks, now_ns))
        return false;
    *entry = (struct record_poll){
        .subject = watched->origin.self,
        .never_execed = stat->never_execed,
        .rss_bytes = watched->rss_bytes,
        .peak_bytes = watched->rss_bytes,
        .wait_us = UNMEASURED,
    };
    if (watched->silent || stat->threads > 1 || !watched->reported_ns ||
        now_ns - watched->detailed_ns >= DETAIL_GAP_NS) {
        measure_folder(watched->pid, folder);
        entry->peak_bytes = measure_peak_bytes(folder);
        entry->wait_us = total_wait_us(watched, stat, folder);
        watched->detailed_ns = now_ns;
    }
    fill_cpu(stat, watched->cpu_ns, entry);
    watched->reported_ns = now_ns;
    watched->reported_ticks = ticks;
    watched->reported_cpu_ns = watched->cpu_ns;
    watched->has_reaped = false;
    watched->reported_rss_bytes = watched->rss_bytes;
    watched->reported_data_bytes = watched->footprint.data_bytes;
    return true;
}

bool watched_report_last(const struct watched *watched, struct record_poll *entry)
{
    *entry = (struct record_poll){
        .subject = watched->origin.self,
        .never_execed = watched->stat.never_execed,
        .rss_bytes = watched->rss_bytes,
        .peak_bytes = watched->rss_bytes,
        .wait_us = UNMEASURED,
    };
    fill_cpu(&watched->stat, watched->cpu_ns, entry);
    return watched->silent && (watched->cpu_ns > watched->reported_cpu_ns ||
                               watched->rss_bytes > watched->reported_rss_bytes);
}

void watched_close(struct watched *watched)
{
    SYS(close, watched->stat_fd);
    SYS(close, watched->statm_fd);
    page_set_free(&watched->footprint.data_pages);
}
