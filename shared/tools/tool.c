#include "shared/tools/tool.h"

#include "shared/base/hash.h"
#include "shared/base/path.h"
#include "shared/tools/tool_table.h"

#include <pthread.h>
#include <string.h>

enum {
    MAX_TOOL_NAME = 64,
    INDEX_SIZE = 1024,         /* a power of two, and several times the number of names */
    MAX_INTERPRETER_WORDS = 2, /* a #! line gives an interpreter and at most one argument */
};

static const struct tool unknown_tool = {.names = ""};

/* A hash table of the names, since a large trace looks up millions. It is filled once. */
static struct entry {
    char name[24];
    const struct tool *tool; /* NULL in a free slot */
} entries[INDEX_SIZE];

/* The name's entry, or else the free one where it belongs. */
static struct entry *find_entry(const char *name, size_t length)
{
    for (size_t slot = hash_bytes(name, length);; slot++) {
        struct entry *entry = &entries[slot % INDEX_SIZE];

        if (!entry->tool || (strncmp(entry->name, name, length) == 0 && !entry->name[length]))
            return entry;
    }
}

static void fill_entries(void)
{
    for (const struct tool *tool = tool_table; tool->names; tool++) {
        for (const char *name = tool->names; *name; name += strspn(name, " ")) {
            size_t length = strcspn(name, " ");
            struct entry *entry = find_entry(name, length);

            memcpy(entry->name, name, MIN_OF(length, sizeof entry->name - 1));
            entry->tool = tool;
            name += length;
        }
    }
}

static const struct entry *find_exactly(const char *name, size_t length)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, fill_entries);

    const struct entry *entry = find_entry(name, length);
    return entry->tool ? entry : NULL;
}

/* Also knows python3.11, gcc-12, aarch64-linux-gnu-gcc, build-script-build and dh_strip. */
static const struct entry *find_tool(const char *name)
{
    size_t length = strnlen(name, MAX_TOOL_NAME);
    const struct entry *entry = find_exactly(name, length);

    if (entry || length == MAX_TOOL_NAME)
        return entry;
    while (length > 0 && strchr("0123456789.-", name[length - 1]))
        length--;
    entry = name[length] ? find_exactly(name, length) : NULL;

    const char *underscore = memchr(name, '_', length), *dash = memrchr(name, '-', length);
    if (underscore && !entry)
        entry = find_exactly(name, (size_t)(underscore + 1 - name));
    for (const char *at = dash; at && !entry; at = memrchr(name, '-', (size_t)(at - name)))
        entry = find_exactly(name, (size_t)(at + 1 - name));
    if (entry || !dash)
        return entry;
    entry = find_exactly(dash + 1, (size_t)(name + length - dash - 1));
    return entry && (tool_compiles_or_links(entry->tool) || entry->tool->style == STYLE_ARCHIVER)
               ? entry
               : NULL;
}

const struct tool *tool_named(const char *name)
{
    const struct entry *entry = find_exactly(name, strlen(name));

    return entry ? entry->tool : NULL;
}

bool tool_has(const struct tool_call *call, enum tool_trait trait)
{
    const struct toolchain *toolchain = call->tool->toolchain;
    unsigned traits = call->tool->traits;

    return trait & (toolchain && toolchain->traits ? toolchain->traits(*call, traits) : traits);
}

bool program_has_trait(const struct program *program, enum tool_trait trait)
{
    struct tool_call call = tool_of_program(program);

    return tool_has(&call, trait);
}

bool tool_compiles_or_links(const struct tool *tool)
{
    return tool->style == STYLE_COMPILER || tool->style == STYLE_LINKER;
}

bool tool_keeps_going(const struct tool_call *call)
{
    if (!tool_has(call, TOOL_SCHEDULES))
        return false;
    if (tool_has_argument(call, "--keep-going --no-fail-fast"))
        return true;
    /* ninja's -k takes the number of failures to stop at, and pytest's chooses tests. */
    if (tool_has(call, TOOL_READS_NINJA_FILES)) {
        const char *failures = tool_option_value(call, "-k");

        return failures && strcmp(failures, "1") != 0;
    }
    return call->tool->style == STYLE_MAKE
               ? tool_has_letter(call, 'k', "CEIOWfo")
               : !words_listed("-k", call->tool->valued_options) && tool_has_argument(call, "-k");
}

bool tool_may_read_pipe(const struct tool_call *call)
{
    return tool_has(call, TOOL_READS_PIPE) || tool_has_argument(call, "- /dev/stdin");
}

bool tool_answers_same_anywhere(const struct tool_call *call)
{
    return tool_has(call, TOOL_SAME_ANYWHERE) ||
           tool_has_argument(call, "--version -dumpversion -dumpmachine describe rev-parse");
}

bool tool_has_argument(const struct tool_call *call, const char *list)
{
    struct words words = call->arguments;

    for (const char *word; (word = words_take(&words));)
        if (words_listed(word, list))
            return true;
    return false;
}

bool tool_has_response_file(const struct tool_call *call)
{
    struct words words = call->arguments;

    for (const char *word; (word = words_take(&words));)
        if (word[0] == '@')
            return true;
    return false;
}

const char *tool_take_operand(struct tool_call *call)
{
    for (const char *word; (word = words_take(&call->arguments));) {
        if (word[0] != '-' && word[0] != '+')
            return word;
        if (words_listed(word, call->tool->valued_options))
            words_take(&call->arguments);
    }
    return NULL;
}

const char *tool_take_goal(struct tool_call *call)
{
    for (const char *word; (word = tool_take_operand(call));)
        if (!words_is_assignment(word) && strspn(word, "0123456789") < strlen(word))
            return word;
    return NULL;
}

const char *tool_folder_option(const struct tool_call *call)
{
    const char *folder = tool_option_value(call, "-C");

    return folder ? folder : tool_option_value(call, "--directory");
}

const char *tool_option_value(const struct tool_call *call, const char *option)
{
    struct words words = call->arguments;
    size_t length = strlen(option);

    for (const char *word; (word = words_take(&words));) {
        if (word[0] != '-' || word[1] != option[1] || strncmp(word, option, length) != 0)
            continue;
        if (word[length] == '\0')
            return words_take(&words);
        if (word[length] == '=' || length == 2)
            return word + length + (word[length] == '=');
    }
    return NULL;
}

const char *tool_shell_string(const struct tool_call *call)
{
    struct words words = call->arguments;
    bool has_string = false;

    for (const char *word; (word = words_take(&words));) {
        if (word[0] != '-' && word[0] != '+')
            return has_string ? word : NULL;
        if (word[0] != '-' || word[1] == '-')
            continue;
        has_string |= strchr(word, 'c') != NULL;
        if (path_has_suffix(word, "o")) /* -euo pipefail */
            words_take(&words);
    }
    return NULL;
}

bool tool_call_become(struct tool_call *call, const char *name, size_t length)
{
    const struct entry *entry = length < sizeof entry->name ? find_exactly(name, length) : NULL;

    if (!entry || !(entry->tool->traits & TOOL_SCHEDULES || entry->tool->style == STYLE_WRAPPER))
        return false;
    call->tool = entry->tool;
    call->name = call->title = entry->name;
    call->title_length = length;
    return true;
}

struct tool_call tool_call_of_script(const char *path, struct words arguments)
{
    return (struct tool_call){&unknown_tool, path_base(path), path, .arguments = arguments};
}

static struct tool_call call_of(const char *path, struct words arguments)
{
    const struct entry *entry = find_tool(path_base(path));

    arguments.count = MIN_OF(arguments.count, TOOL_MAX_ARGUMENTS);
    if (!entry)
        return tool_call_of_script(path, arguments);

    struct tool_call call = {entry->tool, entry->name, path, .arguments = arguments}, script = call;
    const struct toolchain *toolchain = call.tool->toolchain;
    if (toolchain && toolchain->find_script && toolchain->find_script(call, &script))
        return script;

    enum tool_style style = call.tool->style;
    if (style != STYLE_INTERPRETER && (style != STYLE_SHELL || tool_shell_string(&call)))
        return call;
    script = call;
    script.path = tool_take_operand(&script);
    if (!script.path)
        return call;
    script.name = path_base(script.path);
    script.tool = tool_named(script.name);

    /* A script may well have the name of a small utility by chance. */
    bool is_known = script.tool && script.tool->style != STYLE_OTHER &&
                    script.tool->style != STYLE_FILES && strcmp(script.name, "test") != 0;
    return is_known ? script : call;
}

struct tool_call tool_of_command(struct words command)
{
    const char *path = words_take(&command);

    return call_of(path ? path : "", command);
}

static bool names_a_descriptor(const char *path)
{
    return strncmp(path, "/proc/", strlen("/proc/")) == 0 ||
           strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0;
}

static struct tool_call call_of_program(const struct program *program)
{
    struct words words = {program->argv, program->argc};

    if (!program->exe || !*program->exe || names_a_descriptor(program->exe))
        return tool_of_command(words);

    const char *first = words_take(&words);
    const char *base = path_base(program->exe);
    if (first && strcmp(path_base(first), base) != 0) {
        /* The kernel puts a script's interpreter in front of it. */
        struct words rest = words;

        for (int i = 0; i < MAX_INTERPRETER_WORDS && rest.count > 0; i++) {
            if (strcmp(path_base(words_take(&rest)), base) != 0)
                continue;

            /* A makefile may be a script, as debian/rules is. */
            const struct entry *interpreter = find_tool(path_base(first));
            return interpreter && interpreter->tool->style == STYLE_MAKE
                       ? call_of(first, words)
                       : call_of(program->exe, rest);
        }
    }
    return call_of(program->exe, words);
}

struct tool_call tool_of_program(const struct program *program)
{
    struct tool_call call = call_of_program(program);

    call.label = program->label;
    return call;
}

bool program_only_sleeps(const struct program *program)
{
    const struct tool *tool = program->exe ? tool_named(path_base(program->exe)) : NULL;

    return tool && tool->work == WORK_SLEEP;
}

bool tool_has_letter(const struct tool_call *call, char letter, const char *valued)
{
    struct words words = call->arguments;

    for (const char *word; (word = words_take(&words));) {
        const char *found = word[0] == '-' && word[1] != '-' ? strchr(word, letter) : NULL;

        if (found && (size_t)(found - word) <= strcspn(word, valued))
            return true;
    }
    return false;
}
