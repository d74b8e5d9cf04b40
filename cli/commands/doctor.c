/* proctrace doctor. */
#include "cli/command.h"

static const struct option_spec options[] = {{0}};

static int run(const struct arguments *arguments, struct error *err)
{
    (void)arguments;
    error_format(err, "doctor is not implemented yet");
    return STATUS_FAILED;
}

const struct command command_doctor = {
    .name = "doctor",
    .operands = "",
    .summary = "Say what works on this machine",
    .examples = "proctrace doctor",
    .options = options,
    .run = run,
};
