#include "preload/writer/writer.h"

#include "shared/journal/lock.h"
#include "shared/session/finish.h"
#include "shared/session/log.h"

#include <setjmp.h>
#include <unistd.h>

static jmp_buf out_of_memory;

static void give_up(void)
{
    longjmp(out_of_memory, 1);
}

static void write_trace(const char *journal, int fd, bool keep_journal)
{
    struct finish_request request = {journal, fd, keep_journal, environ, NULL, FINISH_AT_END};
    struct finish_result result;

    finish_trace(&request, &result);
    if (result.outcome == FINISH_WRITTEN)
        log_line("wrote %s", result.trace_path.data);
    else if (result.outcome == FINISH_FAILED)
        log_line("%s; the journal is kept", result.err.message);
    finish_result_free(&result);
}

EXPORT writer_call proctrace_write;
EXPORT void proctrace_write(const char *journal, int fd, bool keep_journal)
{
    log_init();
    mem_on_exhaustion(give_up);
    if (setjmp(out_of_memory) == 0) {
        write_trace(journal, fd, keep_journal);
    } else {
        journal_unlock(fd, LOCK_OF_FINISHER);
        log_line("out of memory; the journal '%s' is kept", journal);
    }
}
