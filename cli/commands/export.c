/* proctrace export. */
#include "cli/command.h"

static const struct option_spec options[] = {{0}};

static int run(const struct arguments *arguments, struct error *err)
{
    (void)arguments;
    error_format(err, "export is not implemented yet");
    return STATUS_FAILED;
}

const struct command command_export = {
    .name = "export",
    .operands = "",
    .summary = "Write a trace for another system",
    .examples = "proctrace export",
    .options = options,
    .run = run,
};
