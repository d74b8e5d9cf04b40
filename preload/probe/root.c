#include "preload/probe/root.h"

#include "preload/probe/handover.h"
#include "preload/probe/recorder.h"
#include "preload/probe/state.h"
#include "preload/probe/symbols.h"
#include "preload/sampler/sampler.h"
#include "shared/base/stop_signals.h"
#include "shared/signal_safe/chars.h"
#include "shared/signal_safe/roots.h"
#include "shared/signal_safe/seal.h"
#include "shared/signal_safe/sys.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

/* From this version on, os.fork() warns if the process has other threads. */
#define PYTHON_COUNTING_THREADS 0x030c0000UL

static struct {
    const struct sampler_calls *sampler;
    int32_t pid;
    int32_t waits_under_way;
    bool counts_threads;
    bool parked_by_fork;
} root;

bool root_is_named(const char *path, char *const *argv)
{
    return roots_choose(path, argv, environ, false);
}

/* Before glibc 2.34 these are in libdl, which the program may not have. libc has twins. */
static const void *load_symbol(const char *library, const char *name)
{
    __typeof__(&dlopen) open = NEXT(dlopen);
    __typeof__(&dlsym) find = NEXT(dlsym);

    if (!open || !find) {
        open = NEXT_AS(dlopen, "__libc_dlopen_mode", NULL);
        find = NEXT_AS(dlsym, "__libc_dlsym", NULL);
    }

    void *handle = open && find ? open(library, RTLD_NOW | RTLD_LOCAL) : NULL;
    const void *symbol = handle ? find(handle, name) : NULL;
    if (!symbol && NEXT(dlerror))
        NEXT(dlerror)(); /* or the program would find our error there */
    return symbol;
}

/* The probe may have been loaded through a link. */
static bool find_library(const char *name, char path[PATH_MAX])
{
    char probe_path[PATH_MAX];
    struct chars out = chars_in(path, PATH_MAX);

    if (!NEXT(realpath)(probe.library, probe_path))
        return false;
    chars_append(&out, probe_path, (size_t)(chars_base_name(probe_path) - probe_path));
    chars_add(&out, name);
    return true;
}

/* Without a launcher there is no journal yet, and the code that keeps the log is in the sampler. */
static void report_damaged_sampler(void)
{
    static const char line[] = "proctrace: not tracing: sampler.so" SEAL_COMPLAINT "\n";
    const char *log = chars_find_variable(environ, "PROCTRACE_LOG=");
    struct rlimit limit = {0};

    if (probe_is_recording()) {
        struct draft draft;

        recorder_begin(&draft, RECORD_WARNING, NULL, 0);
        draft_add_text(&draft, "the root could not sample: sampler.so" SEAL_COMPLAINT);
        recorder_send(&draft);
    } else if (log && SYS(prlimit64, 0, RLIMIT_FSIZE, NULL, &limit) == 0 &&
               limit.rlim_cur == RLIM_INFINITY) {
        long fd =
            SYS(openat, AT_FDCWD, log, O_WRONLY | O_CREAT | O_APPEND | O_NOCTTY | O_NONBLOCK, 0600);

        SYS(write, fd, line, sizeof line - 1);
        SYS(close, fd);
    }
}

static bool load_sampler(void)
{
    char path[PATH_MAX];

    if (root.sampler)
        return true;
    /* The sampler is built for glibc. MSan would report its uninstrumented code, and TSan forbids
     * new threads in the fork of a threaded program. */
    if (!symbols_libc_is_glibc() || symbols_find("__msan_init") || symbols_find("__tsan_init") ||
        !find_library(SAMPLER_LIBRARY, path))
        return false;
    if (seal_is_broken(path))
        report_damaged_sampler();
    else
        root.sampler = load_symbol(path, SAMPLER_SYMBOL);
    return root.sampler;
}

bool root_begin(const char *path, char *const *argv, bool outermost, char ticket[TICKET_MAX_SIZE])
{
    const char *tool = roots_choose(path, argv, environ, outermost);
    char stacks_path[PATH_MAX];

    if (tool)
        handover_of_self(path, argv);
    return tool && load_sampler() && find_library(STACKS_LIBRARY, stacks_path) &&
           root.sampler->begin(tool, stacks_path, ticket);
}

static void park_for_fork(void)
{
    if (root_is_caller() && !__atomic_exchange_n(&root.parked_by_fork, true, __ATOMIC_SEQ_CST))
        root.sampler->park();
}

void root_start(void)
{
    const struct record_process *self = &probe.origin.self;
    bool other_space = self->pid_space && probe.ticket.root_pid_space &&
                       self->pid_space != probe.ticket.root_pid_space;

    if (self->pid != probe.ticket.root_pid || other_space || !load_sampler())
        return;

    const unsigned long *python_version = symbols_find("Py_Version");
    root.counts_threads = python_version && *python_version >= PYTHON_COUNTING_THREADS;
    /* The wrapper of fork would miss forkpty. */
    if (root.counts_threads)
        symbols_at_fork(park_for_fork, NULL);
    root.pid = self->pid;
    root.sampler->start(&probe.ticket, &probe.sampler_tid);
}

bool root_is_caller(void)
{
    return root.pid && !probe.forked && !probe.preload.confined && sys_getpid() == root.pid;
}

void root_park(void)
{
    if (root_is_caller())
        root.sampler->park();
}

void root_resume(void)
{
    if (root_is_caller())
        root.sampler->resume();
}

/* It spares the system call of root_is_caller, since a vfork child's changes cancel out. */
static void count_waits(int32_t change)
{
    if (root.pid && !probe.forked)
        __atomic_add_fetch(&root.waits_under_way, change, __ATOMIC_SEQ_CST);
}

void root_before_wait(void)
{
    count_waits(1);
    if (root.counts_threads && root_is_caller() &&
        __atomic_exchange_n(&root.parked_by_fork, false, __ATOMIC_SEQ_CST))
        root.sampler->resume();
}

void root_after_wait(void)
{
    count_waits(-1);
}

/* A handler runs as the wait returns, so the child that the same signal killed may be reaped and
 * never recorded. GNU make then exits with 2, and only the signal's being blocked tells of it. */
int root_signal_that_broke_wait(void)
{
    int found = 0;

    if (__atomic_load_n(&root.waits_under_way, __ATOMIC_SEQ_CST) == 0 || !root_is_caller())
        return 0;

    uint64_t blocked = sys_blocked_signals();
    for (int signal = 1; signal < NSIG; signal++) {
        if (!signal_asks_to_stop(signal) || !(blocked & SYS_SIGNAL_BIT(signal)))
            continue;
        if (found)
            return 0;
        found = signal;
    }
    return found;
}

void root_finish(bool may_live)
{
    if (root_is_caller())
        root.sampler->finish(may_live);
}
