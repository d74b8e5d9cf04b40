/* The entry point of proctrace, and of proctrace-run, which is a link to it. */
#include "cli/arguments.h"
#include "cli/help.h"
#include "cli/launcher/stand_in.h"
#include "cli/spelling.h"
#include "cli/support/message.h"
#include "shared/base/path.h"

#include <stdio.h>
#include <string.h>

static const struct command_group groups[] = {
    {"Record a build",
     {&command_run, &command_env, &command_top, &command_recover, &command_sample}},
    {"Read a trace", {&command_report, &command_open, &command_why, &command_whatif, &command_cpu}},
    {"Compare builds", {&command_diff, &command_history}},
    {"Combine and send traces", {&command_merge, &command_export}},
    {"Work with call stacks", {&command_symbolize, &command_pprof}},
    {"Read LTTng kernel traces", {&command_import, &command_spans}},
    {"Check the installation", {&command_doctor}},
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

/* Prints the error if there is no such command. */
static const struct command *find_command(const char *word)
{
    struct spelling spelling = {.typed = word};

    for (size_t i = 0; i < ARRAY_LEN(groups); i++) {
        for (const struct command *const *command = groups[i].commands; *command; command++) {
            if (strcmp(word, (*command)->name) == 0)
                return *command;
            spelling_consider(&spelling, (*command)->name);
        }
    }
    spelling_consider(&spelling, "help");
    spelling_consider(&spelling, "--help");
    spelling_consider(&spelling, "--version");

    const char *kind = *word == '-' ? "option" : "command";
    if (spelling.nearest)
        message_print("unknown %s '%s'; did you mean '%s'? (see proctrace --help)", kind, word,
                      spelling.nearest);
    else
        message_print("unknown %s '%s' (see proctrace --help)", kind, word);
    return NULL;
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

static int dispatch(int argc, char **argv)
{
    if (argc > 0 && strcmp(path_base(argv[0]), "proctrace-run") == 0)
        return invoke(&command_run, "proctrace-run", argc, argv);
    if (argc < 2) {
        message_print("missing command (see proctrace --help)");
        return STATUS_USAGE;
    }
    if (strcmp(argv[1], "--version") == 0)
        return print_version();

    bool wants_help = asks_for_help(argv[1]);
    if (wants_help && (argc == 2 || asks_for_help(argv[2]) || strcmp(argv[2], "--version") == 0)) {
        help_print_overview(groups, ARRAY_LEN(groups));
        return STATUS_OK;
    }

    const struct command *command = find_command(argv[wants_help ? 2 : 1]);
    char invocation[64];

    if (!command)
        return STATUS_USAGE;
    snprintf(invocation, sizeof invocation, "proctrace %s", command->name);
    if (!wants_help)
        return invoke(command, invocation, argc - 1, argv + 1);
    help_print_command(command, invocation);
    return STATUS_OK;
}

int main(int argc, char **argv)
{
    int status;

    if (stand_in_run(argc, argv, &status))
        return status;
    status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        message_print("cannot write to standard output");
        return STATUS_FAILED;
    }
    return status;
}
