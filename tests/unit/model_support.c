#include "tests/unit/model_support.h"

#include "shared/base/hash.h"

#include <string.h>

struct program *add_program(struct build *build, uint32_t parent, int64_t start_us, int64_t end_us,
                            const char *command)
{
    struct program *program = ARRAY_PUSH(&build->programs);
    char *argv = pool_copy(&build->pool, command, strlen(command));
    const char *separator = strchr(command, '~') ? "~" : " ";

    *program = program_blank();
    for (char *rest = argv; strsep(&rest, separator);)
        program->argc++;
    program->argv = argv;
    program->exe = pool_intern(&build->pool, argv);
    program->parent = parent;
    program->start_us = start_us;
    program->end_us = end_us;
    build->end_us = MAX_OF(build->end_us, end_us);
    return program;
}

void add_access(struct build *build, struct program *program, enum access_kind kind,
                const char *path)
{
    uint32_t file = 0;

    if (!path)
        return;
    path = pool_intern(&build->pool, path);
    while (file < build->files.count && build->files.items[file].path != path)
        file++;
    if (file == build->files.count)
        build_add_file(build, path);
    build_add_access(build, program, (struct access){0, file, (uint8_t)kind});
}

const char *joined_argv(struct buffer *out, const struct program *program, char separator)
{
    const char *arg = program->argv;

    buffer_truncate(out, 0);
    for (uint32_t i = 0; i < program->argc; i++, arg = program_next_arg(arg)) {
        if (i > 0)
            buffer_add_char(out, separator);
        buffer_add(out, arg);
    }
    return buffer_text(out);
}

uint32_t seeded_below(uint64_t *state, uint32_t limit)
{
    ++*state;
    return (uint32_t)(hash_bytes(state, sizeof *state) % limit);
}

uint32_t program_sources(const struct build *build, const struct program *program, uint32_t *files)
{
    uint32_t count = 0;

    FOR_EACH_READ (read, build, program)
        files[count++] = read.file;
    return count;
}
