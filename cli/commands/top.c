/* proctrace top: what this user's builds are doing now. */
#include "cli/command.h"
#include "cli/live/terminal.h"
#include "cli/live/top_answer.h"
#include "cli/output/destination.h"
#include "cli/render/document/document.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    REFRESH_MS = 1000,
};

enum {
    OPTION_ONCE,
    OPTION_FORMAT,
    OPTION_OUTPUT,
};

static const struct option_spec options[] = {
    [OPTION_ONCE] = {"once", .help = "Print the view once, as in a pipe"},
    [OPTION_FORMAT] = OPTION_SPEC_REPORT_FORMATS,
    [OPTION_OUTPUT] = OPTION_SPEC_OUTPUT,
    {0},
};

static struct answer new_answer(void)
{
    return (struct answer){"proctrace top", .row_limit = SIZE_MAX};
}

static bool write_once(struct followed *followed, struct destination *destination,
                       struct error *err)
{
    struct answer answer = new_answer();

    if (!destination_begin_answer(destination, &answer, err))
        return false;
    followed_update(followed);
    top_answer(&answer, followed);
    return destination_end_answer(destination, &answer, err);
}

static void draw(const struct followed *followed)
{
    struct answer answer = new_answer();
    struct buffer text = {0};
    struct screen screen = screen_of(file_writer_into(&text), STDOUT_FILENO);

    top_answer(&answer, followed);
    document_write(&screen, FORMAT_TEXT, &answer);
    file_writer_close(screen.out, &(struct error){0});
    terminal_draw(buffer_text(&text));
    buffer_free(&text);
    answer_free(&answer);
}

static void watch(struct followed *followed)
{
    struct terminal terminal;

    terminal_open(&terminal);
    do {
        followed_update(followed);
        draw(followed);
    } while (terminal_wait(&terminal, REFRESH_MS));
    terminal_close(&terminal);
}

static int run_top(const struct arguments *arguments, struct error *err)
{
    const char *kind = getenv("TERM");
    struct destination destination;
    struct followed followed = {0};
    bool done = true;

    if (!destination_choose(&destination, REPORT_FORMATS, arguments->values[OPTION_FORMAT],
                            arguments->values[OPTION_OUTPUT], err))
        return STATUS_USAGE;
    if (arguments->values[OPTION_ONCE] || destination.path || destination.format != FORMAT_TEXT ||
        !isatty(STDOUT_FILENO) || (kind && strcmp(kind, "dumb") == 0))
        done = write_once(&followed, &destination, err);
    else
        watch(&followed);
    followed_free(&followed);
    return done ? STATUS_OK : STATUS_FAILED;
}

const struct command command_top = {
    .name = "top",
    .operands = "",
    .summary = "Watch your running builds, and see what a hung one waits for",
    .details = "It shows each running step with its time, CPU and memory, and the progress against "
               "the last run of "
               "the same command. Press q to leave. It finds the builds whose journals are in "
               "PROCTRACE_DIR.",
    .examples = "proctrace top --once\n"
                "proctrace top --format json",
    .options = options,
    .run = run_top,
};
