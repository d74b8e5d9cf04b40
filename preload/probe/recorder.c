#include "preload/probe/recorder.h"

#include "preload/probe/file_id.h"
#include "preload/probe/files.h"
#include "preload/probe/reads.h"
#include "preload/probe/state.h"
#include "shared/signal_safe/measure.h"
#include "shared/signal_safe/sys.h"

#include <sys/wait.h>
#include <unistd.h>

/* A younger program is taken to have one thread, which saves listing them. */
#define YOUNG_NS (5 * NS_PER_MS)
#define SMALL_PEAK_BYTES (8 * MIB)

static struct record_origin origin_of_child(int32_t pid, struct record_process parent)
{
    /* Its parent is out of sight only if it has ended or is in another pid namespace. */
    bool same_space = SYS(getppid) == parent.pid;

    return (struct record_origin){
        .self = {pid, same_space ? parent.pid_space : measure_pid_space(MEASURE_SELF)},
        .parent = parent,
    };
}

struct record_origin recorder_origin(void)
{
    int32_t pid = sys_getpid();

    return pid == probe.origin.self.pid ? probe.origin : origin_of_child(pid, probe.origin.self);
}

void recorder_begin(struct draft *draft, enum record_type type, const void *body, size_t size)
{
    struct record_origin origin = recorder_origin();

    draft_begin(draft, type, &origin, body, size);
}

int recorder_send(struct draft *draft)
{
    return draft_send_to(draft, &probe.ticket);
}

static void send_body(enum record_type type, const void *body, size_t size)
{
    struct draft draft;

    recorder_begin(&draft, type, body, size);
    recorder_send(&draft);
}

static int send_command(enum record_type type, const void *body, size_t size,
                        const struct command_line *command)
{
    struct draft draft;

    recorder_begin(&draft, type, body, size);

    size_t start = draft_add_command(&draft, command->path, command->argv);
    if (type == RECORD_START && !command->argv)
        draft_add_strings_file(&draft, MEASURE_SELF "cmdline");
    draft_mask_known(&draft, start, probe.preload.secrets);
    /* At the start those are all, if there was room for them. */
    if (type != RECORD_START || probe.preload.secrets->count == MAX_FINGERPRINTS)
        draft_mask(&draft, start, environ);
    if (command->environment != environ)
        draft_mask(&draft, start, command->environment);
    return recorder_send(&draft);
}

/* ru_maxrss is this program's own once it has grown past what the process inherited. Until then it
 * is an upper bound, which is close enough for a young program if it is small. */
static int64_t own_peak_bytes(const struct record_usage *usage, bool is_young)
{
    return usage->max_rss_bytes > probe.start_max_rss_bytes ||
                   (is_young && usage->max_rss_bytes <= SMALL_PEAK_BYTES)
               ? usage->max_rss_bytes
               : measure_peak_bytes(MEASURE_SELF);
}

/* Another thread would have added to the process's totals. Listing them costs far more. */
static bool is_only_thread(const struct rusage *self)
{
    struct rusage own = {0};

    SYS(getrusage, RUSAGE_THREAD, &own);
    return own.ru_minflt == self->ru_minflt && own.ru_nvcsw == self->ru_nvcsw &&
           own.ru_nivcsw == self->ru_nivcsw;
}

static int64_t own_wait_us(const struct rusage *self, bool is_young)
{
    if (!is_young)
        return is_only_thread(self) ? measure_main_wait_us(MEASURE_SELF)
                                    : measure_wait_us(MEASURE_SELF, probe.sampler_tid);
    return self->ru_nvcsw == probe.start_sleep_count && self->ru_inblock == 0
               ? WAIT_NEVER_SLEPT
               : measure_main_wait_us(MEASURE_SELF);
}

/* The first read of /proc in a process costs as much as all its records, so a short one avoids it.
 */
static struct record_snapshot take_snapshot(bool ends_a_program)
{
    bool is_own = sys_getpid() == probe.origin.self.pid;
    bool is_young = !is_own || sys_now_ns() - probe.start_ns < YOUNG_NS;
    struct rusage self = {0};

    SYS(getrusage, RUSAGE_SELF, &self);

    struct record_snapshot snapshot = {measure_from_rusage(&self), measure_usage(RUSAGE_CHILDREN),
                                       UNMEASURED, WAIT_NOT_READ};
    if (ends_a_program)
        snapshot.peak_bytes = own_peak_bytes(&snapshot.self, is_own && is_young);
    if (ends_a_program || !is_young)
        snapshot.wait_us =
            is_own ? own_wait_us(&self, is_young) : measure_main_wait_us(MEASURE_SELF);
    return snapshot;
}

static uint64_t output_pipe(void)
{
    struct stat info = {0};

    return SYS(fstat, STDOUT_FILENO, &info) == 0 && S_ISFIFO(info.st_mode) ? info.st_ino : 0;
}

int recorder_note_start(const char *path, char *const *argv)
{
    struct rusage self = {0};

    SYS(getrusage, RUSAGE_SELF, &self);

    struct record_start body = {measure_from_rusage(&self), file_id_given(path, true),
                                output_pipe()};
    probe.start_sleep_count = self.ru_nvcsw;
    probe.start_max_rss_bytes = body.self.max_rss_bytes;
    return send_command(RECORD_START, &body, sizeof body,
                        &(struct command_line){.path = path, .argv = argv, .environment = environ});
}

void recorder_note_fork(struct record_process parent, int64_t begun_ns)
{
    probe.origin = origin_of_child(sys_getpid(), parent);
    probe.forked = true;
    probe.start_ns = begun_ns;
    probe.start_cost_ns = 0;
    probe.start_max_rss_bytes = probe.start_sleep_count = 0;
    probe.sampler_tid = 0;
    reads_forget();
    send_body(RECORD_FORK, &(struct record_fork){begun_ns}, sizeof(struct record_fork));
}

void recorder_note_spawn(int32_t child, int64_t begun_ns, const struct command_line *command)
{
    struct record_launch body = {.begun_ns = begun_ns, .child_pid = child};

    if (!command) {
        send_body(RECORD_SPAWN, &body, sizeof body);
        return;
    }
    /* The child's ru_maxrss starts from our peak. */
    body.silent = command->silent;
    body.snapshot.self = measure_usage(RUSAGE_SELF);
    body.snapshot.peak_bytes =
        command->silent ? own_peak_bytes(&body.snapshot.self, false) : UNMEASURED;
    if (command->silent)
        body.given = file_id_given(command->path, false);
    send_command(RECORD_SPAWN, &body, sizeof body, command);
}

void recorder_note_exec(const struct command_line *command)
{
    bool ends_a_program = !probe.forked && sys_getpid() == probe.origin.self.pid;
    struct record_launch body = {.begun_ns = sys_now_ns(), .silent = command->silent};

    reads_send(false);
    body.snapshot = take_snapshot(ends_a_program);
    if (command->silent)
        body.given = file_id_given(command->path, true);
    send_command(RECORD_EXEC, &body, sizeof body, command);
}

void recorder_note_exec_failed(void)
{
    send_body(RECORD_EXEC_FAILED, NULL, 0);
}

void recorder_note_exit(int status, bool doubtful)
{
    reads_send(status != 0);

    struct record_exit body = {
        .status = status,
        .doubtful = doubtful,
        .start_cost_ns = probe.start_cost_ns,
        .snapshot = take_snapshot(true),
    };

    send_body(RECORD_EXIT, &body, sizeof body);
}

void recorder_note_wait(int32_t child, int status, int options, const struct rusage *rusage)
{
    struct record_wait body = {
        .child_pid = child,
        .status = status,
        .maybe_tracee = (options & __WALL) != 0,
        .total = measure_from_rusage(rusage),
    };

    files_note_child_ended();
    send_body(RECORD_WAIT, &body, sizeof body);
}

void recorder_note_shell(uint64_t token, int64_t begun_ns, const char *command)
{
    struct record_shell body = {.begun_ns = begun_ns, .token = token};
    struct draft draft;

    recorder_begin(&draft, RECORD_SHELL, &body, sizeof body);

    size_t start = draft.size;
    draft_add_text(&draft, command);
    draft_mask_known(&draft, start, probe.preload.secrets);
    draft_mask(&draft, start, environ);
    recorder_send(&draft);
}

void recorder_note_shell_end(uint64_t token, int status, int64_t begun_ns,
                             const struct record_usage *before)
{
    struct record_wait body = {
        .status = status,
        .shell = token,
        .begun_ns = begun_ns,
        .total = measure_usage(RUSAGE_CHILDREN),
    };

    body.total.user_us -= before->user_us;
    body.total.system_us -= before->system_us;
    body.total.read_bytes -= before->read_bytes;
    body.total.write_bytes -= before->write_bytes;
    if (body.total.max_rss_bytes == before->max_rss_bytes)
        body.total.max_rss_bytes = 0;
    send_body(RECORD_SHELL_END, &body, sizeof body);
}

void recorder_note_victim(int32_t pid)
{
    char folder[MEASURE_FOLDER_SIZE];

    measure_folder(pid, folder);

    struct record_peak body = {.pid = pid, .peak_bytes = measure_peak_bytes(folder)};
    if (body.peak_bytes > 0)
        send_body(RECORD_PEAK, &body, sizeof body);
}

void recorder_note_stop_request(int signal)
{
    struct record_stop_request body = {signal};

    send_body(RECORD_STOP_REQUEST, &body, sizeof body);
}

void recorder_note_confined(void)
{
    struct record_snapshot snapshot = take_snapshot(true);

    reads_send(false);
    send_body(RECORD_CONFINED, &snapshot, sizeof snapshot);
}
