#include "shared/session/logged_finish.h"

#include "shared/session/finish.h"
#include "shared/session/log.h"

#include <unistd.h>

void finish_and_log(const char *journal, int fd, bool keep_journal)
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
