#include "shared/tools/time_options.h"

#include "shared/base/path.h"
#include "shared/signal_safe/chars.h"
#include "shared/signal_safe/time_flags.h"
#include "shared/tools/driver_command.h"

#include <stdlib.h>
#include <string.h>

bool time_options_apply_to(const struct program *program)
{
    struct tool_call call = tool_of_program(program);

    return tool_has(&call, TOOL_COMPILES_C) || words_listed(call.name, "ld.lld lld");
}

/* The text after the option's `=`, "" if it has none, or NULL if it is not given. */
static const char *find_value(struct words words, const char *option)
{
    const char *value = NULL;

    for (const char *word; (word = words_take(&words));) {
        const char *rest = chars_after(word, option);

        if (rest && (!*rest || *rest == '='))
            value = rest + (*rest == '=');
    }
    return value;
}

static bool find_of_linker(const struct tool_call *call, const char *cwd, struct buffer *path)
{
    const char *value = find_value(call->arguments, "--time-trace");
    const char *file = find_value(call->arguments, "--time-trace-file");
    const char *output = tool_option_value(call, "-o");

    if (!value)
        return false;
    file = *value ? value : file;
    path_resolve(path, cwd, file ? file : output ? output : "a.out");
    buffer_add(path, file ? "" : ".time-trace");
    return true;
}

/* The name is that of the output, with another extension. */
static bool find_of_compiler(const struct program *program, const char *value, struct buffer *path)
{
    struct words command = {program->argv, program->argc};
    struct driver_files files = {0};

    driver_find_files(command, &files);

    bool compiles = files.sources.count == 1 && driver_compiles(command) &&
                    time_flags_compile(files.sources.items[0]) &&
                    (files.suffix || find_value(command, "-cc1"));
    const char *output =
        files.output || !compiles ? files.output : path_base(files.sources.items[0]);
    free(files.sources.items);
    if (!compiles || chars_after(output, "/dev/") || strcmp(output, "-") == 0)
        return false;
    path_resolve(path, program->cwd, *value ? value : output);
    if (*value && !path_is_folder(path->data))
        return true;
    if (*value)
        buffer_printf(path, "/%s", path_base(output));

    const char *dot = strrchr(path_base(path->data), '.');
    buffer_truncate(path, dot ? (size_t)(dot - path->data) : path->size);
    buffer_add(path, ".json");
    return true;
}

bool time_options_find_output(const struct program *program, struct buffer *path)
{
    struct tool_call call = tool_of_program(program);
    const char *value = find_value(call.arguments, "-ftime-trace");

    return value ? find_of_compiler(program, value, path)
                 : find_of_linker(&call, program->cwd, path);
}
