/* logged_finish: finishes an automatic trace, whose outcome only the log is told of. */
#pragma once

#include <stdbool.h>

void finish_and_log(const char *journal, int fd, bool keep_journal);
