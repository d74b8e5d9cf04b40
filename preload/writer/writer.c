#include "preload/writer/writer.h"

#include "shared/base/memory.h"
#include "shared/journal/lock.h"
#include "shared/session/log.h"
#include "shared/session/logged_finish.h"
#include "shared/signal_safe/chars.h"
#include "shared/signal_safe/seal.h"

#include <fcntl.h>
#include <setjmp.h>
#include <unistd.h>

SEAL_THIS_LIBRARY;

static jmp_buf out_of_memory;

static void give_up(void)
{
    longjmp(out_of_memory, 1);
}

EXPORT writer_call proctrace_write;
EXPORT void proctrace_write(const char *journal, int fd, bool keep_journal)
{
    log_init();
    mem_on_exhaustion(give_up);
    if (setjmp(out_of_memory) == 0) {
        finish_and_log(journal, fd, keep_journal);
    } else {
        journal_unlock(fd, LOCK_OF_FINISHER);
        log_line("out of memory; the journal '%s' is kept", journal);
    }
}

/* The loader jumps to the entry point with no return address on the stack. */
#ifdef __x86_64__
#define ENTRY_POINT __attribute__((used, force_align_arg_pointer))
#else
#define ENTRY_POINT __attribute__((used))
#endif

ENTRY_POINT _Noreturn void run_as_program(void) __asm__("_start");
void run_as_program(void)
{
    const char *request = *environ ? *environ++ : "";
    const char *to_keep = chars_after(request, WRITER_CHECKPOINT);
    const char *journal = to_keep ? to_keep : chars_after(request, WRITER_FINISH);

    dup2(WRITER_SAVED_STDERR, STDERR_FILENO);

    int opened = journal ? open(journal, O_RDWR | O_APPEND) : -1;
    /* With the number of a stream that the root has closed, it could be taken for the output. */
    int fd = fcntl(opened, F_DUPFD, WRITER_SAVED_STDERR);
    if (fd < 0)
        _exit(1);
    close(opened);
    proctrace_write(journal, fd, to_keep);
    _exit(0);
}
