#include "cli/help.h"

#include <stdio.h>
#include <string.h>

enum {
    HELP_COLUMN = 30
};

void help_print_overview(const struct command *const *commands, size_t count)
{
    puts("Usage: proctrace COMMAND [OPTIONS]\n\n"
         "Shows where a build's time and memory went.\n\n"
         "Commands:");
    for (size_t i = 0; i < count; i++)
        printf("  %-11s%s\n", commands[i]->name, commands[i]->summary);
    puts("\nExamples:\n"
         "  proctrace-run -- ninja\n"
         "  proctrace run --help");
}

static void print_option(const struct option_spec *spec)
{
    int width = spec->letter ? printf("  -%c, --%s", spec->letter, spec->name)
                             : printf("      --%s", spec->name);

    if (spec->value)
        width += printf(spec->value_optional ? "[=%s]" : " %s", spec->value);
    printf("%*s%s\n", MAX_OF(HELP_COLUMN - width, 2), "", spec->help);
}

void help_print_command(const struct command *command, const char *invocation)
{
    printf("Usage: %s [OPTIONS]%s%s\n\n%s.\n", invocation, *command->operands ? " " : "",
           command->operands, command->summary);
    if (command->details)
        printf("\n%s\n", command->details);
    puts("\nOptions:");
    for (const struct option_spec *spec = command->options; spec->name; spec++)
        print_option(spec);
    print_option(&(struct option_spec){.name = "help", .letter = 'h', .help = "Show this help"});
    print_option(&(struct option_spec){.name = "version", .help = "Show the version"});
    puts("\nExamples:");
    for (const char *line = command->examples; *line;) {
        int length = (int)strcspn(line, "\n");

        printf("  %.*s\n", length, line);
        line += length + (line[length] == '\n');
    }
}
