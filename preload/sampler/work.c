#include "preload/sampler/work.h"

#include "preload/sampler/futex.h"
#include "preload/writer/writer.h"
#include "shared/base/path.h"
#include "shared/journal/lock.h"
#include "shared/proc/process.h"
#include "shared/sampling/sampling.h"
#include "shared/session/log.h"

#include <dlfcn.h>
#include <locale.h>
#include <sched.h>
#include <stdio.h>
#include <sys/prctl.h>

enum {
    UNSHARE_FIRST = 2 /* close_range's CLOSE_RANGE_UNSHARE, which older headers lack */
};
#ifndef SYS_close_range
#define SYS_close_range 436
#endif

/* With a table of its own the thread shifts none of the program's descriptor numbers. It must not
 * keep copies either, or the reader of a pipe would wait for them. */
static bool take_empty_descriptor_table(void)
{
    if (SYS(close_range, 0, ~0U, UNSHARE_FIRST) == 0)
        return true;

    int highest = SYS(unshare, CLONE_FILES) == 0 ? process_highest_fd() : -1;
    for (int fd = 0; fd <= highest; fd++)
        SYS(close, fd);
    return highest >= 0;
}

static writer_call *load_writer(void)
{
    static const char in_this_library;
    char path[PATH_MAX];
    Dl_info own;

    if (!dladdr(&in_this_library, &own))
        return NULL;
    snprintf(path, sizeof path, "%.*s" WRITER_LIBRARY,
             (int)(path_base(own.dli_fname) - own.dli_fname), own.dli_fname);

    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void *function = library ? dlsym(library, WRITER_SYMBOL) : NULL;
    if (!function)
        log_line("%s; the journal is kept", dlerror());
    return (writer_call *)function;
}

/* A launcher writes the trace itself: it learns exactly how the root ended. */
static void write_trace(const struct ticket *ticket, int fd, bool keep_journal)
{
    writer_call *write = journal_is_locked(fd, LOCK_OF_LAUNCHER) ? NULL : load_writer();

    if (!write)
        return;

    /* The program may have chosen a decimal comma. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), chosen = uselocale(plain);
    write(ticket->journal, fd, keep_journal);
    uselocale(chosen);
    freelocale(plain);
}

static int open_journal(const struct ticket *ticket)
{
    return sys_open(AT_FDCWD, ticket->journal, O_RDWR | O_APPEND);
}

void work_write_here(const struct ticket *ticket, bool keep_journal)
{
    int fd = open_journal(ticket);

    if (fd >= 0) {
        write_trace(ticket, fd, keep_journal);
        SYS(close, fd);
    }
}

static void sample_until_told(struct work *work, int fd)
{
    static struct sampling sampling;
    int order = ORDER_NONE;

    sampling_open(&sampling, work->ticket, fd, 0);
    /* The program waits for the first sample. Else it could take this core and be killed before
     * there is a count of OOM kills to compare with. */
    sampling_step(&sampling);
    futex_set(&work->order, ORDER_NONE);
    while (order != ORDER_LEAVE && order != ORDER_FINISH) {
        if (atomic_load(&work->order) == ORDER_NONE)
            futex_await_change(&work->order, ORDER_NONE, sampling_step(&sampling));
        order = atomic_load(&work->order);
        if (order == ORDER_CHECKPOINT || order == ORDER_FINISH) {
            sampling_conclude(&sampling);
            write_trace(work->ticket, fd, order == ORDER_CHECKPOINT);
            futex_set(&work->order, ORDER_NONE);
        }
    }
    sampling_close(&sampling);
}

void *work_run(void *argument)
{
    struct work *work = argument;
    int fd = take_empty_descriptor_table() ? open_journal(work->ticket) : -1;

    work->usable = fd >= 0;
    if (!work->usable) {
        futex_set(&work->order, ORDER_NONE);
        return NULL;
    }
    *work->tid = (int32_t)SYS(gettid);
    SYS(prctl, PR_SET_NAME, "proctrace");
    journal_lock(fd, LOCK_OF_SAMPLER, false);
    sample_until_told(work, fd);
    SYS(close, fd);
    return NULL;
}
