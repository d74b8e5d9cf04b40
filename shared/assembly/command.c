#include "shared/assembly/command.h"

#include "shared/base/path.h"

#include <string.h>

struct command_text command_take(struct record *record)
{
    struct command_text command = {.exe = record_take_text(record)};

    command.cwd = record_take_text(record);
    command.argv = record->tail;
    for (const char *end; (end = memchr(command.argv + command.argv_size, '\0',
                                        record->tail_size - command.argv_size));) {
        command.argv_size = (size_t)(end + 1 - command.argv);
        command.argc++;
    }
    if (command.argc == 0)
        command.argv = "";
    return command;
}

static bool has_arguments(const struct program *program, const struct command_text *command)
{
    return program->argc == command->argc && program_argv_size(program) == command->argv_size &&
           memcmp(program->argv, command->argv, command->argv_size) == 0;
}

void command_store(struct assembly *assembly, const struct command_text *command,
                   struct program *program)
{
    struct pool *pool = &assembly->build->pool;
    /* After fexecve, only the caller knew the file's name. */
    bool by_descriptor = strncmp(command->exe, "/dev/fd/", 8) == 0 && program->exe;

    if (*command->cwd)
        program->cwd = pool_intern(pool, command->cwd);
    if (*command->exe && !by_descriptor) {
        path_resolve(&assembly->scratch, program->cwd, command->exe);
        program->exe = pool_intern(pool, assembly->scratch.data);
    }
    if (command->argc > 0 && !has_arguments(program, command)) {
        program->argv = pool_copy(pool, command->argv, command->argv_size - 1);
        program->argc = command->argc;
    }
}

bool command_resembles(const struct command_text *seen, const struct command_text *called)
{
    const char *argument = seen->argv;

    if (seen->argc == called->argc && strcmp(seen->argv, called->argv) == 0)
        return true;
    for (uint32_t i = 1; i <= 2 && i < seen->argc; i++) {
        argument = program_next_arg(argument);
        if (seen->argc == called->argc + i &&
            strcmp(path_base(argument), path_base(called->exe)) == 0)
            return true;
    }
    return false;
}

bool command_is_title(const struct command_text *seen)
{
    if (seen->argc == 1)
        return strchr(seen->argv, ' ') && !strchr(seen->exe, ' ');
    return seen->argc > 1 && seen->argv_size == strlen(seen->argv) + seen->argc;
}

struct command_text command_of(const struct program *program)
{
    return (struct command_text){
        .exe = program->exe ? program->exe : "",
        .cwd = program->cwd ? program->cwd : "",
        .argv = program->argv,
        .argv_size = program_argv_size(program),
        .argc = program->argc,
    };
}

const char *command_shell_string(const struct command_text *command)
{
    if (command->argc < 3 || command->argc > 4 || strcmp(path_base(command->argv), "sh") != 0)
        return NULL;

    const char *option = program_next_arg(command->argv), *string = program_next_arg(option);
    if (strcmp(option, "-c") != 0)
        return NULL;
    return command->argc == 4 && strcmp(string, "--") == 0 ? program_next_arg(string) : string;
}
