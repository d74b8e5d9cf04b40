#include "shared/tools/naming.h"

#include "shared/base/path.h"
#include "shared/tools/subject.h"

#include <ctype.h>
#include <string.h>

enum {
    MAX_DEPTH = 3, /* of commands within commands */
    MAX_SCRIPT_LENGTH = 64 * 1024,
};

/* How well a command of a shell string says what the whole string is for. */
enum rank {
    RANK_NONE,
    RANK_BUILTIN,
    RANK_CHORE,
    RANK_WORK,
};

struct namer {
    struct buffer name;
    struct buffer candidate;
    struct buffer chosen[MAX_DEPTH];
};

static void add_tool(struct buffer *out, const struct tool_call *call)
{
    const char *base = path_base(call->path);

    if (call->title)
        subject_add_text(out, call->title, call->title_length);
    else if (*base)
        subject_add_text(out, base, strlen(base));
    else
        buffer_add(out, "unknown");
}

void naming_set_background(struct program *program, const char *name, struct pool *pool)
{
    program->argv = pool_printf(pool, "[%s]", name);
    program->argc = 1;
}

bool naming_is_background(const struct program *program)
{
    return !program->cwd && program->argc == 1 && program->argv[0] == '[' &&
           path_has_suffix(program->argv + 1, "]") && program->argv[2] != '\0';
}

static struct words without_preamble(struct words command)
{
    while (command.count > 0 &&
           (words_is_assignment(command.next) ||
            words_listed(command.next, "if then else elif do while until ! { exec command")))
        words_take(&command);
    return command;
}

static enum rank rank_of(struct words command)
{
    if (command.count == 0 || strpbrk(command.next, "$*#") ||
        words_listed(command.next, "for case esac fi done }"))
        return RANK_NONE;
    if (words_listed(command.next, ": . cd set export unset exit trap umask shift eval wait read"))
        return RANK_BUILTIN;

    struct tool_call call = tool_of_command(command);
    if (call.tool->style == STYLE_BARE && !tool_has(&call, TOOL_SCHEDULES))
        return RANK_BUILTIN;
    return tool_has(&call, TOOL_CHORE) ? RANK_CHORE : RANK_WORK;
}

/* The first of the best commands; its words are kept in `storage`. */
static struct words main_command(struct namer *namer, const char *script, struct buffer *storage)
{
    const char *end = script + strnlen(script, MAX_SCRIPT_LENGTH);
    struct words best = {0};
    enum rank best_rank = RANK_NONE;

    while (script < end && best_rank < RANK_WORK) {
        struct words command = without_preamble(words_from_shell(&script, end, &namer->candidate));
        enum rank rank = rank_of(command);

        if (rank > best_rank) {
            struct buffer spare = *storage;

            *storage = namer->candidate;
            namer->candidate = spare;
            best = command;
            best_rank = rank;
        }
    }
    return best;
}

struct words naming_wrapped_command(struct tool_call call)
{
    struct words rest = call.arguments;

    for (const char *word; tool_has(&call, TOOL_STANDS_IN) && (word = words_take(&rest));)
        if (strcmp(word, "--") == 0)
            return rest;
    for (const char *word; (word = tool_take_operand(&call));)
        if (!words_is_assignment(word) && !isdigit((unsigned char)*word))
            return (struct words){word, call.arguments.count + 1};
    return (struct words){0};
}

/* Returns whether it found a subject. */
static bool add_command(struct namer *namer, struct tool_call call, const char *cwd)
{
    for (size_t depth = 0;; depth++) {
        const char *script = call.tool->style == STYLE_SHELL ? tool_shell_string(&call) : NULL;

        add_tool(&namer->name, &call);
        if (!script && call.tool->style != STYLE_WRAPPER)
            return subject_add(&namer->name, call, cwd);
        if (depth == MAX_DEPTH)
            return false;

        struct words inner = script ? main_command(namer, script, &namer->chosen[depth])
                                    : naming_wrapped_command(call);
        if (inner.count == 0)
            return false;
        buffer_add(&namer->name, script ? ": " : " ");
        call = tool_of_command(inner);
        cwd = NULL; /* it may change on the way */
    }
}

/* A driver hands its passes temporary files, but its own name tells what they are for. */
static void add_driver_subject(struct buffer *name, const struct program *driver)
{
    struct tool_call call = tool_of_program(driver);
    const char *subject = strchr(driver->name, ' ');

    if (subject && !driver->forked && tool_compiles_or_links(call.tool))
        buffer_add(name, subject);
}

/* For a compiler whose source is in a response file, or has a name that gives no clue. */
static bool add_source_read(struct buffer *name, const struct build *build,
                            const struct program *program, const struct tool_call *call)
{
    uint32_t file =
        call->tool->style == STYLE_COMPILER ? subject_source_read(build, program) : NO_FILE;

    if (file == NO_FILE || subject_named_sources(*call).count > 0)
        return false;
    add_tool(name, call);
    subject_add_file(name, build->files.items[file].path);
    return true;
}

bool naming_goes_by_label(const struct build *build, const struct program *program)
{
    return program->label && program->parent != NO_PROGRAM &&
           program_has_trait(&build->programs.items[program->parent], TOOL_LABELS_JOBS);
}

static void free_namer(struct namer *namer)
{
    buffer_free(&namer->name);
    buffer_free(&namer->candidate);
    for (size_t i = 0; i < MAX_DEPTH; i++)
        buffer_free(&namer->chosen[i]);
}

void naming_add_command(struct buffer *out, struct tool_call call, const char *cwd)
{
    struct namer namer = {0};

    add_command(&namer, call, cwd);
    buffer_add(out, buffer_text(&namer.name));
    free_namer(&namer);
}

void naming_name_programs(struct build *build)
{
    struct namer namer = {0};

    for (size_t i = 0; i < build->programs.count; i++) {
        struct program *program = &build->programs.items[i];
        struct tool_call call = tool_of_program(program);

        buffer_truncate(&namer.name, 0);
        if (program->forked) {
            naming_add_tool(&namer.name, program);
            buffer_add(&namer.name, " (fork)");
        } else if (naming_is_background(program)) {
            naming_add_tool(&namer.name, program);
        } else if (naming_goes_by_label(build, program)) {
            buffer_add(&namer.name, program->label);
        } else if (!add_source_read(&namer.name, build, program, &call) &&
                   !add_command(&namer, call, program->cwd) && tool_compiles_or_links(call.tool) &&
                   program->parent < i) {
            add_driver_subject(&namer.name, &build->programs.items[program->parent]);
        }
        program->name = pool_intern(&build->pool, buffer_text(&namer.name));
    }
    free_namer(&namer);
}

void naming_add_tool(struct buffer *out, const struct program *program)
{
    struct tool_call call = tool_of_program(program);

    if (naming_is_background(program))
        subject_add_text(out, program->argv + 1, strlen(program->argv) - 2);
    else
        add_tool(out, &call);
}

bool naming_is_scheduler(const struct program *program)
{
    return naming_is_background(program) ||
           (!program->forked && program_has_trait(program, TOOL_SCHEDULES));
}

bool naming_is_shell(const struct program *program)
{
    /* A script's arguments start with its interpreter. */
    struct words first_word = {program->argv, MIN_OF(program->argc, 1)};

    return tool_of_command(first_word).tool->style == STYLE_SHELL;
}

const struct program *naming_root(const struct build *build, uint32_t root)
{
    const struct program *programs = build->programs.items;
    size_t last = root;

    for (size_t i = last + 1; i < build->programs.count && programs[last].ending == ENDING_EXEC;
         i++) {
        if (programs[i].in_place && programs[i].parent == last) {
            if (naming_is_scheduler(&programs[last]))
                break;
            last = i;
        }
    }
    return &programs[naming_is_scheduler(&programs[last]) ? last : root];
}
