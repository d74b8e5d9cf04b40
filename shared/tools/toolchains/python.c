/* Python's installers, builders and test runners, and the backends that build a package. */
#include "shared/base/path.h"
#include "shared/signal_safe/chars.h"
#include "shared/tools/portable.h"
#include "shared/tools/subject.h"
#include "shared/tools/tool_table.h"

#include <string.h>

#define BACKEND "build-backend"
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz_"

enum {
    PIP_HASH_LENGTH = 32,
};

static bool become(struct tool_call *script, const char *name)
{
    return tool_call_become(script, name, strlen(name));
}

/* A backend is shown as the hook of PEP 517 that it was asked for, such as build_wheel. */
static bool become_backend(struct tool_call *script, const char *hook)
{
    if (!hook || !become(script, BACKEND))
        return false;
    script->title = hook;
    script->title_length = strspn(hook, NAME_LETTERS);
    return true;
}

/* uv writes the call of a hook as a program, and so does pip for a setup.py. */
static bool find_in_code(const char *code, struct tool_call *script)
{
    static const char *const hooks[] = {"get_requires_for_build_", "prepare_metadata_for_build_",
                                        "build_wheel", "build_sdist", "build_editable"};

    for (size_t i = 0; i < ARRAY_LEN(hooks) && strstr(code, "backend"); i++)
        if (become_backend(script, strstr(code, hooks[i])))
            return true;
    return strstr(code, "setup.py") && strstr(code, "setuptools") && become(script, "setup.py");
}

static bool find_tool(struct tool_call call, struct tool_call *script)
{
    struct tool_call rest = call;
    const char *operand = tool_take_operand(&rest), *option = "";

    if (!operand)
        return false;
    while (call.arguments.next != operand)
        option = words_take(&call.arguments);
    *script = tool_call_of_script(call.path, rest.arguments);
    if (strcmp(option, "-c") == 0)
        return find_in_code(operand, script);
    if (strcmp(option, "-m") == 0)
        return become(script, strcmp(operand, "build") == 0 ? "pyproject-build" : operand);

    const char *base = path_base(operand);
    if (strcmp(base, "_in_process.py") == 0)
        return become_backend(script, words_take(&rest.arguments));
    if (base == operand || !words_listed(base, "__main__.py __pip-runner__.py"))
        return false;

    const char *slash = memrchr(operand, '/', (size_t)(base - 1 - operand));
    const char *package = slash ? slash + 1 : operand;
    return tool_call_become(script, package, (size_t)(base - 1 - package));
}

static unsigned traits_of(struct tool_call call, unsigned traits)
{
    bool is_parallel = strcmp(call.name, "tox") == 0 &&
                       (tool_has_argument(&call, "-p p run-parallel --parallel") ||
                        tool_option_value(&call, "-p") || tool_option_value(&call, "--parallel"));

    return is_parallel ? traits & ~(unsigned)TOOL_IN_SEQUENCE : traits;
}

/* A backend runs in its project's folder, which pip names PROJECT_HASH. Any other temporary name
 * says nothing. */
static void add_project(struct buffer *out, const char *folder)
{
    const char *base = path_base(folder), *hash = strrchr(base, '_');

    if (hash && strlen(hash + 1) == PIP_HASH_LENGTH) {
        buffer_add_char(out, ' ');
        subject_add_text(out, base, (size_t)(hash - base));
    } else if (portable_random_prefix(base, strlen(base)) == 0) {
        subject_add_file(out, base);
    }
}

/* tox and nox run each environment's own copy of a program. */
static bool add_environment(struct buffer *out, const char *path)
{
    const char *folder = strstr(path, "/.tox/") ? strstr(path, "/.tox/") : strstr(path, "/.nox/");

    if (!folder)
        return false;
    folder += strlen("/.tox/");
    buffer_add(out, " in ");
    subject_add_text(out, folder, strcspn(folder, "/"));
    return true;
}

static enum title add_title(struct buffer *out, const struct untitled_step *step)
{
    const struct program *command = step->command;
    const char *code = tool_option_value(&step->call, "-c");

    if (code && chars_after(code, "import sys;exec(eval(sys.stdin")) { /* execnet, for xdist */
        buffer_add(out, "pytest worker");
        return TITLE_OF_WORKER;
    }
    buffer_add(out, step->name);
    if (strcmp(step->call.name, BACKEND) == 0) {
        add_project(out, command->cwd ? command->cwd : "");
        return TITLE_WHOLE;
    }
    if (command->exe && add_environment(out, command->exe))
        return TITLE_WHOLE;
    return step->call.tool->style == STYLE_INTERPRETER ? TITLE_WHOLE : TITLE_NONE;
}

const struct toolchain python_toolchain = {.find_script = find_tool};
const struct toolchain python_tool_toolchain = {traits_of, .add_title = add_title};
