/* progress_line: a line on the terminal while a long job runs. */
#pragma once

#include "shared/base/progress.h"

struct progress_line {
    struct progress progress; /* give this to the job */
    int64_t next_ns;
    bool shown;
};

/* It shows nothing unless stderr is a terminal and the job takes more than a moment. */
void progress_line_start(struct progress_line *line);
void progress_line_clear(struct progress_line *line);
