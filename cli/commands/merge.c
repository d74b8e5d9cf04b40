/* proctrace merge. */
#include "cli/command.h"

static const struct option_spec options[] = {{0}};

static int run(const struct arguments *arguments, struct error *err)
{
    (void)arguments;
    error_format(err, "merge is not implemented yet");
    return STATUS_FAILED;
}

const struct command command_merge = {
    .name = "merge",
    .operands = "",
    .summary = "Put several traces on one timeline",
    .examples = "proctrace merge",
    .options = options,
    .run = run,
};
