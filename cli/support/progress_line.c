#include "cli/support/progress_line.h"

#include "shared/base/clock.h"

#include <stdio.h>
#include <unistd.h>

#define FIRST_DELAY_NS (300 * NS_PER_MS)
#define REDRAW_NS (100 * NS_PER_MS)

static void draw(void *context, const char *stage, size_t done, size_t total)
{
    struct progress_line *line = context;
    int64_t now_ns = clock_ns(CLOCK_MONOTONIC);

    if (now_ns < line->next_ns)
        return;
    line->next_ns = now_ns + REDRAW_NS;
    line->shown = true;
    if (total > 0)
        fprintf(stderr, "\rproctrace: %s %.0f%%\033[K", stage,
                100.0 * (double)done / (double)total);
    else
        fprintf(stderr, "\rproctrace: %s %zu\033[K", stage, done);
}

void progress_line_start(struct progress_line *line)
{
    *line = (struct progress_line){
        .progress = {draw, line},
        .next_ns = isatty(STDERR_FILENO) ? clock_ns(CLOCK_MONOTONIC) + FIRST_DELAY_NS : INT64_MAX,
    };
}

void progress_line_clear(struct progress_line *line)
{
    if (line->shown)
        fputs("\r\033[K", stderr);
    line->shown = false;
}
