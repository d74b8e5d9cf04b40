#include "shared/tools/lone_root.h"

#include "shared/signal_safe/chars.h"
#include "shared/signal_safe/roots.h"
#include "shared/tools/tool.h"

#include <stdlib.h>

/* Both are globs. A command works if it has one of those arguments, or if none is listed. */
static const struct {
    const char *tools, *arguments;
} workers[] = {
    {"pytest*,py.test,tox,nox", NULL},
    {"pip*", "install,wheel,download"},
    {"uv", "sync,install,build,lock,add,compile,run"},
    {"setup.py", "build*,bdist*,sdist,install*,develop,test"},
    {"npm,pnpm,yarn*", "ci,install,i"},
};

static bool has_argument(char *const *argv, const char *globs)
{
    for (argv++; *argv; argv++)
        if (chars_match_globs(globs, *argv))
            return true;
    return false;
}

static bool works(const struct program *program)
{
    char **argv = mem_alloc(program->argc + 2, sizeof *argv);
    struct words words = {program->argv, program->argc};
    bool found = false;

    for (size_t i = 0; words.count > 0; i++)
        argv[i] = (char *)words_take(&words);

    const char *tool = program->exe ? roots_choose(program->exe, argv, NULL, false) : NULL;
    for (size_t i = 0; tool && i < ARRAY_LEN(workers); i++)
        found |= chars_match_globs(workers[i].tools, tool) &&
                 (!workers[i].arguments || has_argument(argv, workers[i].arguments)) &&
                 !has_argument(argv, "--version,-V,--help,-h");
    free(argv);
    return found;
}

bool lone_root_did_work(const struct build *build)
{
    for (size_t i = 0; i < build->programs.count; i++)
        if (works(&build->programs.items[i]))
            return true;
    return false;
}
