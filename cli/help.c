#include "cli/help.h"

#include <stdio.h>
#include <string.h>

enum {
    WIDTH = 80,
    INDENT = 2,
    GAP = 2,
    SUMMARY_COLUMN = 13,
    OPTION_HELP_COLUMN = 30,
};

static const char introduction[] =
    "proctrace records every process of a build, beside the machine's CPU, memory and I/O. Then it "
    "shows where the time and memory went, and what to change. It works with any build tool, and "
    "needs no root and no change to the build.";

static const char first_steps[] =
    "proctrace-run -- make -j8       # trace a build into proctrace.json\n"
    "proctrace report                # see why it was slow\n"
    "proctrace whatif --memory 8G    # find the best -j for that much memory\n"
    "proctrace help report           # see one command's options and examples";

/* Goes on from `column` with the words of one paragraph, which start at `margin` on each line.
 * Returns what follows the paragraph. */
static const char *print_paragraph(const char *text, int column, int margin)
{
    bool line_has_words = false;

    /* A line break is a space, unless an empty or indented line follows. */
    while (*text && !(*text == '\n' && strchr("\n ", text[1]))) {
        text += strspn(text, " \n");

        int length = (int)strcspn(text, " \n");
        if (line_has_words ? column + 1 + length > WIDTH : column > 0 && column + GAP > margin) {
            putchar('\n');
            column = 0;
        }
        column += printf("%*s%.*s", column > margin ? 1 : margin - column, "", length, text);
        line_has_words = true;
        text += length;
    }
    putchar('\n');
    return text + (*text == '\n');
}

/* Returns the next line. */
static const char *print_line(const char *text, int indent)
{
    int length = (int)strcspn(text, "\n");

    printf("%*s%.*s\n", length ? indent : 0, "", length, text);
    return text + length + (text[length] == '\n');
}

static void print_prose(const char *text)
{
    putchar('\n');
    while (*text)
        text = *text == ' ' || *text == '\n' ? print_line(text, 0) : print_paragraph(text, 0, 0);
}

static void print_examples(const char *lines)
{
    puts("\nExamples:");
    while (*lines)
        lines = print_line(lines, INDENT);
}

void help_print_overview(const struct command_group *groups, size_t count)
{
    puts("Usage: proctrace COMMAND [OPTIONS] [ARGUMENTS]\n"
         "       proctrace-run [OPTIONS] [--] COMMAND...\n"
         "       proctrace help [COMMAND]\n"
         "       proctrace --version");
    print_prose(introduction);
    for (size_t i = 0; i < count; i++) {
        printf("\n%s:\n", groups[i].title);
        for (const struct command *const *command = groups[i].commands; *command; command++)
            print_paragraph((*command)->summary, printf("  %s", (*command)->name), SUMMARY_COLUMN);
    }
    print_examples(first_steps);
}

static void print_option(const struct option_spec *spec)
{
    int column = spec->letter ? printf("  -%c, --%s", spec->letter, spec->name)
                              : printf("      --%s", spec->name);

    if (spec->value)
        column += printf(spec->value_optional ? "[=%s]" : " %s", spec->value);
    print_paragraph(spec->help, column, OPTION_HELP_COLUMN);
    if (spec->variable)
        printf("%*s[%s%s]\n", OPTION_HELP_COLUMN, "", spec->variable, spec->value ? "" : "=1");
}

void help_print_command(const struct command *command, const char *invocation)
{
    bool has_variables = false;

    printf("Usage: %s [OPTIONS]%s%s\n\n%s.\n", invocation, *command->operands ? " " : "",
           command->operands, command->summary);
    if (command->details)
        print_prose(command->details);
    for (const struct option_spec *spec = command->options; spec->name; spec++)
        has_variables |= spec->variable != NULL;
    if (has_variables)
        print_prose("An option that is not given is read from the variable in brackets.");
    puts("\nOptions:");
    for (const struct option_spec *spec = command->options; spec->name; spec++)
        print_option(spec);
    print_option(&(struct option_spec){.name = "help", .letter = 'h', .help = "Show this help"});
    print_option(&(struct option_spec){.name = "version", .help = "Show the version"});
    print_examples(command->examples);
}
