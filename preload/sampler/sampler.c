/* The sampler thread's life, as seen from the program's own threads. */
#include "preload/sampler/sampler.h"

#include "preload/sampler/automatic.h"
#include "preload/sampler/disguise.h"
#include "preload/sampler/futex.h"
#include "preload/sampler/work.h"
#include "preload/sampler/writing.h"
#include "shared/journal/lock.h"
#include "shared/session/log.h"
#include "shared/signal_safe/seal.h"

#include <link.h>
#include <pthread.h>

SEAL_THIS_LIBRARY;

/* The root waits this long for its trace, and longer for a large one. Past that, the writer is
 * taken to be stuck, and recovery gets the journal. */
#define FINISH_LIMIT_NS (5 * NS_PER_S)
#define FINISH_LIMIT_NS_PER_BYTE 1000

enum {
    STACK_SIZE = 384 * 1024
};

static struct {
    struct work work;
    pthread_t thread;
    pthread_key_t main_thread_key;
    atomic_int busy; /* a lock on the rest */
    int parked;      /* how many callers want no thread */
    bool exists;     /* it has been started and not yet joined */
    bool over;       /* the trace is written, or the thread is stuck */
} sampler;

/* What a call from the program must leave as it found it. */
struct visit {
    int saved_errno;
    int cancel_state;
    sigset_t mask;
};

/* No handler can come back in here, and a new thread inherits the mask. pthread_sigmask spares the
 * signal by which glibc changes the user of every thread. */
static void enter(struct visit *visit)
{
    sigset_t all;

    visit->saved_errno = errno;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &visit->mask);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &visit->cancel_state);
    while (atomic_exchange(&sampler.busy, true))
        futex_await_change(&sampler.busy, true, FUTEX_FOREVER);
}

static void leave(const struct visit *visit)
{
    futex_set(&sampler.busy, false);
    pthread_setcancelstate(visit->cancel_state, NULL);
    pthread_sigmask(SIG_SETMASK, &visit->mask, NULL);
    errno = visit->saved_errno;
}

static int add_thread_storage(struct dl_phdr_info *object, size_t size, void *total)
{
    (void)size;
    for (size_t i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_TLS)
            *(size_t *)total += object->dlpi_phdr[i].p_memsz + object->dlpi_phdr[i].p_align;
    return 0;
}

/* The default of 8 MiB would count against `ulimit -v`. glibc takes the program's thread-local
 * variables out of whatever size is asked for. */
static size_t stack_size(void)
{
    static size_t size;

    if (size == 0) {
        size = STACK_SIZE;
        dl_iterate_phdr(add_thread_storage, &size);
    }
    return size;
}

/* A joined thread is still counted by the kernel for a moment, which fails unshare. */
static void join_thread(void)
{
    int32_t tid = *sampler.work.tid;
    int64_t deadline_ns = sys_now_ns() + NS_PER_S;

    pthread_join(sampler.thread, NULL);
    while (tid && SYS(tgkill, sys_getpid(), tid, 0) == 0 && sys_now_ns() < deadline_ns)
        SYS(nanosleep, &(struct timespec){.tv_nsec = 20 * NS_PER_US});
    *sampler.work.tid = 0;
    sampler.exists = false;
}

static void start_thread(void)
{
    pthread_attr_t attributes;

    if (sampler.exists || sampler.over)
        return;

    struct thread_flags flags = disguise_save();
    atomic_store(&sampler.work.order, ORDER_STARTING);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size());
    sampler.exists = pthread_create(&sampler.thread, &attributes, work_run, &sampler.work) == 0;
    pthread_attr_destroy(&attributes);
    if (sampler.exists)
        futex_await_change(&sampler.work.order, ORDER_STARTING, FUTEX_FOREVER);
    if (sampler.exists && !sampler.work.usable)
        join_thread();
    if (!sampler.exists)
        log_line("the sampler thread cannot run here");
    disguise_restore(flags);
}

static void park(void)
{
    struct visit visit;

    enter(&visit);
    sampler.parked++;
    if (sampler.exists && !sampler.over) {
        work_order(&sampler.work, ORDER_LEAVE);
        join_thread();
    }
    leave(&visit);
}

static void resume(void)
{
    struct visit visit;

    enter(&visit);
    if (sampler.parked > 0 && --sampler.parked == 0)
        start_thread();
    leave(&visit);
}

/* After pthread_exit in main, the process ends with its last thread, which must not be ours. */
static void on_main_thread_exit(void *unused)
{
    (void)unused;
    if (sys_getpid() == sampler.work.ticket->root_pid)
        park();
}

static void start(const struct ticket *ticket, int32_t *tid)
{
    struct visit visit;

    enter(&visit);
    log_init();
    disguise_init();
    writing_init();
    sampler.work.ticket = ticket;
    sampler.work.tid = tid;
    if (pthread_key_create(&sampler.main_thread_key, on_main_thread_exit) == 0 &&
        pthread_setspecific(sampler.main_thread_key, &sampler) == 0)
        start_thread();
    leave(&visit);
}

static int64_t finish_limit_ns(void)
{
    struct stat journal = {0};

    SYS(newfstatat, AT_FDCWD, sampler.work.ticket->journal, &journal);
    return FINISH_LIMIT_NS + journal.st_size * FINISH_LIMIT_NS_PER_BYTE;
}

/* False if the thread is stuck. */
static bool carry_out(enum order order)
{
    work_order(&sampler.work, order);
    sampler.over =
        !futex_await_change(&sampler.work.order, (int)order, sys_now_ns() + finish_limit_ns());
    if (sampler.over)
        log_line("gave up waiting for the trace; the journal is kept");
    return !sampler.over;
}

/* A launcher writes the trace itself: it learns exactly how the root ended. Failing a process, the
 * thread writes it, which has the journal open even if that has been removed or put out of reach.
 */
static void finish_with_thread(bool may_live)
{
    struct thread_flags flags = disguise_save();

    sampler.work.keep_journal = may_live;
    disguise_drop();
    if (!carry_out(ORDER_CONCLUDE))
        return;
    if (!sampler.work.has_launcher &&
        !writing_in_new_process(sampler.work.ticket->journal, may_live, finish_limit_ns()) &&
        !carry_out(ORDER_WRITE))
        return;
    if (may_live)
        disguise_restore(flags);
    futex_set(&sampler.work.order, may_live ? ORDER_NONE : ORDER_LEAVE);
}

/* There is no thread after unshare(CLONE_NEWPID). The next process would be the new namespace's
 * first, and its end would be the namespace's, so a root that may live on must not start one. */
static void finish_without_thread(bool may_live)
{
    const char *journal = sampler.work.ticket->journal;
    int fd = work_open_journal(sampler.work.ticket);

    if (fd < 0)
        return;
    if (!journal_is_locked(fd, LOCK_OF_LAUNCHER) &&
        (may_live || !writing_in_new_process(journal, false, finish_limit_ns())))
        writing_in_root(journal, fd, may_live);
    SYS(close, fd);
}

static void finish(bool may_live)
{
    uint64_t pending = 0;
    struct visit visit;

    enter(&visit);
    SYS(rt_sigpending, &pending, sizeof pending);
    if (!sampler.over)
        (sampler.exists ? finish_with_thread : finish_without_thread)(may_live);
    /* Under `ulimit -f`, writing may leave SIGXFSZ pending on this thread. */
    if (!(pending & SYS_SIGNAL_BIT(SIGXFSZ)))
        sys_take_signal(SIGXFSZ);
    sampler.over |= !may_live;
    leave(&visit);
}

EXPORT const struct sampler_calls proctrace_sampler = {automatic_begin, start, park, resume,
                                                       finish};
