#include "cli/arguments.h"

#include "cli/spelling.h"
#include "shared/base/buffer.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* getopt_long's codes for long options, clear of every letter. */
enum {
    CODE_VERSION = 256,
    CODE_FIRST_OPTION,
};

struct getopt_tables {
    struct option longs[MAX_OPTIONS + 3];
    char shorts[2 * MAX_OPTIONS + 4];
};

static void fill_tables(const struct command *command, struct getopt_tables *tables)
{
    char *shorts = stpcpy(tables->shorts, command->wraps_command ? "+:h" : ":h");
    int count = 0;

    for (const struct option_spec *spec = command->options; spec->name; spec++, count++) {
        int has_value = spec->value_optional ? optional_argument : required_argument;

        tables->longs[count] = (struct option){spec->name, spec->value ? has_value : no_argument,
                                               NULL, CODE_FIRST_OPTION + count};
        if (spec->letter)
            *shorts++ = spec->letter;
        if (spec->letter && spec->value)
            *shorts++ = ':';
    }
    tables->longs[count] = (struct option){"help", no_argument, NULL, 'h'};
    tables->longs[count + 1] = (struct option){"version", no_argument, NULL, CODE_VERSION};
}

static int option_index(const struct command *command, int code)
{
    int index = 0;

    if (code >= CODE_FIRST_OPTION)
        return code - CODE_FIRST_OPTION;
    while (command->options[index].letter != code)
        index++;
    return index;
}

/* `word` is "--name" or "--name=VALUE", and names no option or several. */
static void explain_long_option(const struct getopt_tables *tables, const char *word,
                                struct error *err)
{
    struct buffer typed = {0}, matches = {0};

    buffer_append(&typed, word + 2, strcspn(word + 2, "="));

    struct spelling spelling = {.typed = buffer_text(&typed)};
    for (const struct option *option = tables->longs; typed.size && option->name; option++) {
        if (strncmp(option->name, spelling.typed, typed.size) == 0)
            buffer_printf(&matches, "%s--%s", matches.size ? " or " : "", option->name);
        spelling_consider(&spelling, option->name);
    }
    if (matches.size)
        error_set(err, "ambiguous option '--%s'; did you mean %s?", spelling.typed, matches.data);
    else if (spelling.nearest)
        error_set(err, "unknown option '--%s'; did you mean --%s?", spelling.typed,
                  spelling.nearest);
    else
        error_set(err, "unknown option '--%s'", spelling.typed);
    buffer_free(&typed);
    buffer_free(&matches);
}

static void explain_rejection(const struct getopt_tables *tables, int code, const char *word,
                              struct error *err)
{
    if (code == ':')
        error_set(err, "option '%s' needs a value", word);
    else if (optopt >= CODE_VERSION || optopt == 'h')
        error_set(err, "option '%.*s' takes no value", (int)strcspn(word, "="), word);
    else if (optopt)
        error_set(err, "unknown option '-%c'", optopt);
    else
        explain_long_option(tables, word, err);
}

static void read_variables(const struct command *command, struct arguments *arguments)
{
    for (int i = 0; command->options[i].name; i++) {
        const struct option_spec *spec = &command->options[i];
        const char *value = spec->variable ? getenv(spec->variable) : NULL;
        bool is_switch = !spec->value || spec->value_optional;

        if (value && *value && !(is_switch && strcmp(value, "0") == 0))
            arguments->values[i] = value;
    }
}

static bool check_operands(const struct command *command, const struct arguments *arguments,
                           struct error *err)
{
    if (arguments->operand_count < command->min_operands)
        return error_set(err, "missing %s",
                         command->wraps_command ? "the command to run" : command->operands);
    if (command->max_operands >= 0 && arguments->operand_count > command->max_operands)
        return error_set(err, "unexpected argument '%s'",
                         arguments->operands[command->max_operands]);
    return true;
}

enum parse_result arguments_parse(const struct command *command, int argc, char **argv,
                                  struct arguments *arguments, struct error *err)
{
    struct getopt_tables tables = {0};

    *arguments = (struct arguments){0};
    fill_tables(command, &tables);
    read_variables(command, arguments);
    optind = 0;
    for (int code; (code = getopt_long(argc, argv, tables.shorts, tables.longs, NULL)) != -1;) {
        if (code == 'h')
            return PARSE_HELP;
        if (code == CODE_VERSION)
            return PARSE_VERSION;
        if (code == '?' || code == ':') {
            explain_rejection(&tables, code, argv[optind - 1], err);
            return PARSE_FAILED;
        }
        arguments->values[option_index(command, code)] = optarg ? optarg : "";
    }
    arguments->operands = argv + optind;
    arguments->operand_count = argc - optind;
    return check_operands(command, arguments, err) ? PARSE_OK : PARSE_FAILED;
}

bool arguments_number(const char *name, const char *text, double *number, struct error *err)
{
    char *end;

    *number = strtod(text, &end);
    if (end == text || *end || !isfinite(*number))
        return error_set(err, "bad value '%s' for --%s: it must be a number", text, name);
    return true;
}

bool arguments_whole_number(const char *text, int64_t least, int64_t most, int64_t *number)
{
    char *end;

    *number = strtoll(text, &end, 10);
    return end != text && !*end && least <= *number && *number <= most;
}
