#include "shared/tools/driver_command.h"

#include "shared/signal_safe/chars.h"
#include "shared/signal_safe/source_names.h"

#include <string.h>

/* What these pass on to the compiler is altered, and after a hit in a cache they run none. */
#define FRONTS "ccache sccache distcc icecc buildcache"
/* Besides those of source_names.h. A header is compiled to precompile it. */
#define OTHER_SOURCES \
    "s sx i ii cp CPP M cppm ixx hip cl for FOR f95 F95 f03 F03 f08 F08 h hh hpp hxx"
/* Besides those of the table, which are enough to name a step. */
#define OTHER_VALUED_OPTIONS "--include --sysroot -B -l -u -z -arch -Xcompiler -ccbin -ivfsoverlay"

static struct words words_from(const struct program *program, const char *first)
{
    struct words words = {program->argv, program->argc};

    while (words.count > 0 && words.next < first)
        words_take(&words);
    return words;
}

/* The kernel puts a script's interpreter in front, so the command need not start at argv[0]. */
static struct words own_words(const struct program *program, const struct tool_call *call)
{
    struct words words = {program->argv, program->argc}, own = words;

    for (; words.count > 0 && words.next < call->arguments.next; words_take(&words))
        own = words;
    return own;
}

bool driver_command_of(const struct program *program, bool runs_pass, struct words *command)
{
    struct tool_call call = tool_of_program(program);

    if (program->forked || program->argc < 2)
        return false;
    if (!words_listed(call.name, FRONTS)) {
        *command = own_words(program, &call);
        return tool_has(&call, TOOL_COMPILES_C) || (runs_pass && call.tool->style == STYLE_OTHER);
    }
    for (const char *word; (word = words_take(&call.arguments)) && *word != '-';) {
        *command = words_from(program, word);
        if (!words_is_assignment(word) && !words_listed(tool_of_command(*command).name, FRONTS))
            return true;
    }
    return false;
}

bool driver_is_pass(const struct program *program)
{
    struct tool_call call = tool_of_program(program);

    return call.tool->work == WORK_COMPILE && chars_after(call.name, "cc1");
}

static bool takes_value(const char *option)
{
    return words_listed(option, tool_named("cc")->valued_options) ||
           words_listed(option, OTHER_VALUED_OPTIONS);
}

bool driver_compiles(struct words command)
{
    for (const char *word; (word = words_take(&command));) {
        if (words_listed(word, "-E -M -MM -### --version --help"))
            return false;
        if (takes_value(word))
            words_take(&command);
    }
    return true;
}

/* The value of `-oVALUE` or `-o VALUE`. */
static const char *take_value(const char *option, struct words *rest)
{
    return option[2] ? option + 2 : words_take(rest);
}

const char *driver_take_search_folder(struct tool_call *call)
{
    for (const char *word;
         call->tool->style == STYLE_COMPILER && (word = words_take(&call->arguments));) {
        if (chars_after(word, "-I"))
            return take_value(word, &call->arguments);
        if (words_listed(word, "-isystem -iquote -idirafter"))
            return words_take(&call->arguments);
    }
    return NULL;
}

void driver_find_files(struct words command, struct driver_files *files)
{
    const char *language = NULL;

    files->sources.count = 0;
    files->output = files->suffix = NULL;
    words_take(&command);
    for (const char *word; (word = words_take(&command));) {
        if (chars_after(word, "-o") && !chars_after(word, "-objc"))
            files->output = take_value(word, &command);
        else if (chars_after(word, "-x") && (!word[2] || words_listed(word + 2, "c c++ none")))
            language = take_value(word, &command);
        else if (strcmp(word, "-S") == 0 || (strcmp(word, "-c") == 0 && !files->suffix))
            files->suffix = word[1] == 'S' ? ".s" : ".o";
        else if (takes_value(word))
            words_take(&command);
        else if (*word != '-' && *word != '@' &&
                 ((language && strcmp(language, "none") != 0) || source_names_include(word) ||
                  words_has_extension(word, OTHER_SOURCES)))
            *ARRAY_PUSH(&files->sources) = word;
    }
}
