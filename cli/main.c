/* The entry point of proctrace, and of proctrace-run, which is a link to it. */
#include "cli/arguments.h"
#include "cli/help.h"
#include "cli/message.h"
#include "shared/base/path.h"

#include <stdio.h>
#include <string.h>

static const struct command *const commands[] = {
    &command_run,     &command_report,    &command_env,    &command_sample,
    &command_recover, &command_cpu,       &command_open,   &command_diff,
    &command_whatif,  &command_symbolize, &command_pprof,  &command_spans,
    &command_import,  &command_merge,     &command_export, &command_doctor,
};

static int print_version(void)
{
    puts("proctrace " PROCTRACE_VERSION);
    return STATUS_OK;
}

static int invoke(const struct command *command, const char *invocation, int argc, char **argv)
{
    struct arguments arguments;
    struct error err = {""};

    switch (arguments_parse(command, argc, argv, &arguments, &err)) {
    case PARSE_HELP:
        help_print_command(command, invocation);
        return STATUS_OK;
    case PARSE_VERSION:
        return print_version();
    case PARSE_FAILED:
        message_print("%s (see %s --help)", err.message, invocation);
        return command->usage_status ? command->usage_status : STATUS_USAGE;
    case PARSE_OK:
        break;
    }

    int status = command->run(&arguments, &err);
    if (*err.message)
        message_print("%s", err.message);
    return status;
}

static int dispatch(int argc, char **argv)
{
    if (argc > 0 && strcmp(path_base(argv[0]), "proctrace-run") == 0)
        return invoke(&command_run, "proctrace-run", argc, argv);
    if (argc < 2) {
        message_print("missing command (see proctrace --help)");
        return STATUS_USAGE;
    }

    const char *word = argv[1];
    if (strcmp(word, "--version") == 0)
        return print_version();
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) {
        help_print_overview(commands, ARRAY_LEN(commands));
        return STATUS_OK;
    }
    for (size_t i = 0; i < ARRAY_LEN(commands); i++) {
        if (strcmp(word, commands[i]->name) == 0) {
            char invocation[64];

            snprintf(invocation, sizeof invocation, "proctrace %s", commands[i]->name);
            return invoke(commands[i], invocation, argc - 1, argv + 1);
        }
    }
    message_print("unknown %s '%s' (see proctrace --help)", *word == '-' ? "option" : "command",
                  word);
    return STATUS_USAGE;
}

int main(int argc, char **argv)
{
    int status = dispatch(argc, argv);

    if (fflush(stdout) != 0 || ferror(stdout)) {
        message_print("cannot write to standard output");
        return STATUS_FAILED;
    }
    return status;
}
