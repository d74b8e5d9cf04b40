#include "shared/sampling/watched.h"

#include "shared/signal_safe/draft.h"
#include "shared/signal_safe/executable.h"
#include "shared/signal_safe/measure.h"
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
                  const struct record_process *parent, uint32_t own_pid_space)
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
        .origin = {self, parent ? *parent : (struct record_process){0}},
        .start_ticks = stat->start_ticks,
        .born_ns = birth_ns(stat),
    };
}

/* The id that clock_getcpuclockid would give, without its system call. */
static clockid_t cpu_clock_of(int32_t pid)
{
    return (clockid_t)(~(uint32_t)pid << 3 | 2);
}

bool watched_is_still(struct watched *watched, int64_t now_ns)
{
    int64_t cpu_ns = sys_clock_ns(cpu_clock_of(watched->pid));

    /* The kernel can take memory from a process that does not run, so no reading holds for long. */
    if (cpu_ns > 0 && cpu_ns == watched->cpu_ns && watched->program_mark &&
        now_ns - watched->read_ns < MAX_REPORT_GAP_NS)
        return true;
    watched->cpu_ns = cpu_ns;
    watched->read_ns = now_ns;
    return false;
}

bool watched_read(const struct watched *watched, int proc_fd, struct process_stat *stat)
{
    char text[1024];
    bool found =
        watched->stat_fd < 0
            ? process_stat_read(proc_fd, watched->pid, stat)
            : process_stat_parse(text, sys_read_text(watched->stat_fd, text, sizeof text, 0), stat);

    /* A process whose main thread has left shows as a zombie while its other threads run. */
    return found && stat->start_ticks == watched->start_ticks &&
           ((stat->state != 'Z' && stat->state != 'X') || stat->threads > 1);
}

/* The process's own variables are read for this, and go nowhere. */
static void mask_with_its_environment(struct draft *draft, size_t start, int32_t pid)
{
    char path[FILE_PATH_SIZE], *secrets[MAX_SECRET_VARIABLES + 1];
    struct draft variables;
    size_t count = 0;

    draft_begin(&variables, RECORD_SIGHTING, &(struct record_origin){0}, NULL, 0);

    size_t offset = variables.size;
    draft_add_strings_file(&variables, file_of(path, pid, "environ"));
    for (; !variables.failed && offset < variables.size && count < MAX_SECRET_VARIABLES;
         offset += strlen(variables.bytes + offset) + 1)
        if (secret_name_matches(variables.bytes + offset, strcspn(variables.bytes + offset, "=")))
            secrets[count++] = variables.bytes + offset;
    secrets[count] = NULL;
    draft_mask(draft, start, secrets);
    draft_discard(&variables);
}

/* False if it is in the middle of an exec or an exit, when it has no arguments to read. */
static bool write_sighting(const struct watched *watched, const struct process_stat *stat,
                           bool silent, const struct record_origin *writer, int journal_fd)
{
    struct record_sighting body = {watched->origin, watched->born_ns,
                                   .never_execed = stat->never_execed};
    char path[FILE_PATH_SIZE];
    struct draft draft;

    draft_begin(&draft, RECORD_SIGHTING, writer, &body, sizeof body);

    size_t command = draft.size;
    draft_add_link(&draft, file_of(path, watched->pid, "exe"));
    draft_add_link(&draft, file_of(path, watched->pid, "cwd"));

    size_t arguments = draft.size;
    draft_add_strings_file(&draft, file_of(path, watched->pid, "cmdline"));
    if (draft.size == arguments) {
        draft_discard(&draft);
        return false;
    }
    mask_with_its_environment(&draft, command, watched->pid);
    /* A static program is not told of the secrets that it lost on the way. */
    if (silent) {
        mask_with_its_environment(&draft, command, watched->origin.parent.pid);
        mask_with_its_environment(&draft, command, sys_getpid());
    }
    draft_send(&draft, journal_fd);
    return true;
}

static bool cannot_report(int32_t pid)
{
    char path[FILE_PATH_SIZE];
    struct executable executable;
    struct stat info = {0};

    executable_inspect(AT_FDCWD, file_of(path, pid, "exe"), &executable);
    SYS(newfstatat, AT_FDCWD, file_of(path, pid, ""), &info);
    return !executable_can_preload(&executable) || info.st_uid != SYS(geteuid);
}

static void restart_footprint(struct watched *watched, const struct process_stat *stat)
{
    page_set_free(&watched->footprint.data_pages);
    watched->footprint = (struct footprint){
        .pid = watched->pid,
        .name = hash_bytes(stat->name, strlen(stat->name)) | 1,
        .family = hash_mix((uint64_t)watched->pid, (uint64_t)watched->read_ns),
    };
    watched->is_unplaced = true;
}

void watched_update(struct watched *watched, const struct process_stat *stat,
                    const struct record_origin *writer, int journal_fd)
{
    uint64_t mark = hash_mix(hash_bytes(stat->name, strlen(stat->name)),
                             stat->stack_address + stat->never_execed);

    /* A new name alone leaves it with the memory that it had. */
    if (!watched->footprint.name || stat->stack_address != watched->stat.stack_address ||
        stat->never_execed != watched->stat.never_execed)
        restart_footprint(watched, stat);
    watched->stat = *stat;
    watched->is_fresh = true;
    watched->rss_bytes = stat->rss_pages * sysconf(_SC_PAGESIZE);
    if (mark == watched->program_mark)
        return;

    bool silent = cannot_report(watched->pid);
    if (!write_sighting(watched, stat, silent, writer, journal_fd))
        return;
    watched->program_mark = mark;
    watched->silent = silent;
    watched->reported_ns = 0;
}

void watched_weigh(struct watched *watched, int proc_fd)
{
    struct footprint *footprint = &watched->footprint;
    struct resident *resident = &footprint->resident;

    footprint->faulted_bytes = watched->stat.minor_faults * sysconf(_SC_PAGESIZE);
    if (resident->anonymous_bytes + resident->mapped_bytes != watched->rss_bytes &&
        !resident_read(proc_fd, watched->pid, resident))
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

    if (!watched->reported_ns ||
        has_changed_much(watched->rss_bytes, watched->reported_rss_bytes) ||
        has_changed_much(watched->footprint.data_bytes, watched->reported_data_bytes))
        return true;
    return watched->is_fresh && (growth > 0 || ticks != watched->reported_ticks) &&
           now_ns - watched->reported_ns >= gap_ns;
}

/* The process's CPU clock is exact, and its ticks tell only the split. */
static void fill_cpu(const struct process_stat *stat, int64_t cpu_ns, struct record_poll *entry)
{
    int64_t ticks = stat->user_ticks + stat->system_ticks, tick_us = tick_ns() / NS_PER_US;
    int64_t cpu_us = cpu_ns < 0 ? ticks * tick_us : cpu_ns / NS_PER_US;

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
    measure_folder(watched->pid, folder);
    *entry = (struct record_poll){
        .subject = watched->origin.self,
        .never_execed = stat->never_execed,
        .rss_bytes = watched->rss_bytes,
        .peak_bytes = measure_peak_bytes(folder),
        .wait_us = total_wait_us(watched, stat, folder),
    };
    fill_cpu(stat, watched->cpu_ns, entry);
    watched->reported_ns = now_ns;
    watched->reported_ticks = ticks;
    watched->reported_rss_bytes = watched->rss_bytes;
    watched->reported_data_bytes = watched->footprint.data_bytes;
    return true;
}

void watched_close(struct watched *watched)
{
    SYS(close, watched->stat_fd);
    page_set_free(&watched->footprint.data_pages);
}
