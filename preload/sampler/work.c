#include "preload/sampler/work.h"

#include "preload/sampler/futex.h"
#include "preload/sampler/writing.h"
#include "shared/journal/lock.h"
#include "shared/proc/process.h"
#include "shared/sampling/sampling.h"
#include "shared/signal_safe/bell.h"

#include <sys/prctl.h>

/* The bell of a journal that was emptied cannot be rung, and an order must still get through. */
#define MAX_BELL_WAIT_NS NS_PER_S

int work_open_journal(const struct ticket *ticket)
{
    return sys_open(AT_FDCWD, ticket->journal, O_RDWR | O_APPEND);
}

void work_order(struct work *work, enum order order)
{
    futex_set(&work->order, (int)order);
    /* The thread may have looked at the order, and not yet be asleep. */
    while (atomic_load(&work->awaits_bell) && !bell_ring(work->bell))
        SYS(nanosleep, &(struct timespec){.tv_nsec = 20 * NS_PER_US});
}

/* Sleeps until the deadline or an order. True if the bell rang instead. */
static bool sleep_until(struct work *work, int64_t deadline_ns)
{
    struct timespec limit = clock_timespec(MIN_OF(deadline_ns, sys_now_ns() + MAX_BELL_WAIT_NS));

    atomic_store(&work->awaits_bell, true);

    long result =
        work->bell && atomic_load(&work->order) == ORDER_NONE ? bell_await(work->bell, &limit) : -1;
    atomic_store(&work->awaits_bell, false);
    if (result != 0 && result != -ETIMEDOUT)
        futex_await_change(&work->order, ORDER_NONE, deadline_ns);
    return result == 0 && atomic_load(&work->order) == ORDER_NONE;
}

static void sample_until_told(struct work *work, int fd)
{
    static struct sampling sampling;

    sampling_open(&sampling, work->ticket, fd, 0);
    /* The program waits for the first sample. Else it could take this core and be killed before
     * there is a count of OOM kills to compare with. */
    sampling_step(&sampling);
    futex_set(&work->order, ORDER_NONE);
    for (int order; (order = atomic_load(&work->order)) != ORDER_LEAVE;) {
        if (order == ORDER_NONE) {
            if (sleep_until(work, sampling_step(&sampling)))
                sampling_alert(&sampling);
        } else if (order == ORDER_PAUSED) {
            futex_await_change(&work->order, order, FUTEX_FOREVER);
        } else if (order == ORDER_CONCLUDE) {
            sampling_conclude(&sampling);
            work->has_launcher = journal_is_locked(fd, LOCK_OF_LAUNCHER);
            futex_set(&work->order, ORDER_PAUSED);
        } else {
            writing_in_root(work->ticket->journal, fd, work->keep_journal);
            futex_set(&work->order, ORDER_PAUSED);
        }
    }
    sampling_close(&sampling);
}

void *work_run(void *argument)
{
    struct work *work = argument;
    /* With a table of its own the thread shifts none of the program's descriptor numbers. It must
     * not keep copies either, or the reader of a pipe would wait for them. */
    int fd = process_close_all_fds() ? work_open_journal(work->ticket) : -1;

    work->usable = fd >= 0;
    if (!work->usable) {
        futex_set(&work->order, ORDER_NONE);
        return NULL;
    }
    *work->tid = (int32_t)SYS(gettid);
    SYS(prctl, PR_SET_NAME, "proctrace");
    journal_lock(fd, LOCK_OF_SAMPLER, false);
    work->bell = bell_open(work->ticket->journal);
    sample_until_told(work, fd);
    bell_close(work->bell);
    SYS(close, fd);
    return NULL;
}
