#include "preload/writer/writer.h"

#include "shared/journal/lock.h"
#include "shared/session/finish.h"
#include "shared/session/log.h"
#include "shared/trace/writer.h"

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
    struct buffer trace_path = {0};
    struct build build;
    struct error err;

    build_init(&build);

    enum finish_outcome outcome = finish_trace(&request, &build, &trace_path, &err);
    if (outcome == FINISH_WRITTEN)
        log_line("wrote %s", trace_path.data);
    else if (outcome == FINISH_FAILED)
        log_line("%s; the journal is kept", err.message);
    build_free(&build);
    buffer_free(&trace_path);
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
