#include "shared/signal_safe/roots.h"

#include "shared/signal_safe/chars.h"
#include "shared/signal_safe/shims.h"
#include "shared/signal_safe/variables.h"

#include <string.h>

#define PYTHONS "python,python[0-9]*,pypy,pypy[0-9]*"
#define INTERPRETERS "sh,dash,bash,ksh,zsh,node,nodejs,perl,ruby," PYTHONS
#define OWN_PROGRAMS "proctrace,proctrace-run"
/* Scripts and editors ask go these all the time. It starts programs to answer some. */
#define GO_QUESTIONS "env,version,help,doc,telemetry"

/* Tools that are also run under another name, as a script or a Python module. */
static const struct {
    const char *tool;
    const char *scripts, *module;
} aliases[] = {
    {"npm", "npm-cli.js", ""},           {"npx", "npx-cli.js", ""},
    {"pnpm", "pnpm.js,pnpm.[cm]js", ""}, {"yarn", "yarn.js,yarn-[0-9]*js", ""},
    {"pyproject-build", "", "build"},
};

bool roots_include(const char *roots, const char *name)
{
    if (roots && *roots && *roots != '+')
        return chars_match_globs(roots, name);
    return chars_match_globs(DEFAULT_ROOTS, name) ||
           (roots && *roots && chars_match_globs(roots + 1, name));
}

/* What an interpreter runs: the script of `sh ./configure`, or the module of `python -Im pip`. */
struct script {
    const char *name; /* empty if there is none */
    bool is_module;
};

static struct script python_script(char *const *argv)
{
    for (; *argv && **argv == '-' && (*argv)[1]; argv++) {
        const char *letter = *argv + 1;

        while (*letter && !strchr("-cmWX", *letter))
            letter++;
        if (*letter == 'c')
            return (struct script){"", false};
        if (!*letter || *letter == '-')
            continue;

        const char *value = letter[1] || !argv[1] ? letter + 1 : *++argv;
        if (*letter == 'm')
            return (struct script){value, true};
    }
    return (struct script){*argv ? chars_base_name(*argv) : "", false};
}

static struct script script_of(const char *program, char *const *argv)
{
    if (!argv || !argv[0] || !chars_match_globs(INTERPRETERS, program))
        return (struct script){"", false};
    if (chars_match_globs(PYTHONS, program))
        return python_script(argv + 1);
    for (argv++; *argv && **argv == '-'; argv++)
        if (chars_match_globs("-c,-[!-]*c", *argv))
            return (struct script){"", false};
    return (struct script){*argv ? chars_base_name(*argv) : "", false};
}

static const char *root_of_script(const char *roots, struct script script)
{
    if (!*script.name)
        return NULL;
    if (roots_include(roots, script.name))
        return script.name;
    for (size_t i = 0; i < ARRAY_LEN(aliases); i++)
        if (chars_match_globs(script.is_module ? aliases[i].module : aliases[i].scripts,
                              script.name) &&
            roots_include(roots, aliases[i].tool))
            return aliases[i].tool;
    return NULL;
}

static bool is_question(const char *program, char *const *argv)
{
    return strcmp(program, "go") == 0 && argv && argv[0] && argv[1] &&
           chars_match_globs(GO_QUESTIONS, argv[1]);
}

const char *roots_choose(const char *path, char *const *argv, char *const *environment,
                         bool outermost)
{
    const char *program = chars_base_name(path);
    const char *roots = chars_find_variable(environment, "PROCTRACE_ROOTS=");
    const char *output = chars_find_variable(environment, VARIABLE_OUTPUT "=");
    const char *script = root_of_script(roots, script_of(program, argv));

    if (script)
        return script;
    if ((roots_include(roots, program) && !is_question(program, argv)) ||
        (outermost && output && *output))
        return chars_match_globs(OWN_PROGRAMS, program) || shims_hold(path) ? NULL : program;
    return NULL;
}

bool roots_need_stand_in(const struct executable *executable)
{
    return executable->kind == EXECUTABLE_STATIC || executable->kind == EXECUTABLE_MUSL ||
           executable->kind == EXECUTABLE_I386 || executable->is_go;
}
