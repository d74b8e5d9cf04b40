/* GNU make and BSD make. */
#include "shared/tools/tool_table.h"

#include <string.h>

#define VALUED_LETTERS "CEfIjloOW"

/* With a limit on the load, it leaves slots idle although steps are ready. */
static unsigned gnu_traits(struct tool_call call, unsigned traits)
{
    bool limits_load = tool_option_value(&call, "-l") ||
                       tool_option_value(&call, "--load-average") ||
                       tool_option_value(&call, "--max-load");

    return limits_load ? traits & ~(unsigned)TOOL_FILLS_SLOTS : traits;
}

/* With -j it gives a whole recipe to one shell, unless -B tells it not to. */
static unsigned bsd_traits(struct tool_call call, unsigned traits)
{
    bool joins_lines = tool_jobs_asked(call) > 0 && !tool_has_argument(&call, "-B");

    return joins_lines ? traits & ~(unsigned)TOOL_SPLITS_RECIPES : traits;
}

/* Whether it, or a make above it, has an argument that holds the text. */
static bool any_make_mentions(const struct work *work, const char *text)
{
    for (const struct program *program = work->program; program;
         program = work_parent_of(work, program))
        if (memmem(program->argv, program_argv_size(program), text, strlen(text)))
            return true;
    return false;
}

static bool is_from_cmake(const struct work *work)
{
    return any_make_mentions(work, "CMakeFiles/") || work_find_ancestor(work, "cmake");
}

/* A make passes its options down. */
static bool has_no_built_in_rules(const struct work *work)
{
    for (const struct program *program = work->program; program;
         program = work_parent_of(work, program)) {
        struct tool_call call = tool_of_program(program);

        if (call.tool == work->call.tool &&
            (tool_has_letter(&call, 'r', VALUED_LETTERS) ||
             tool_has_letter(&call, 'R', VALUED_LETTERS) ||
             tool_has_argument(&call, "--no-builtin-rules --no-builtin-variables")))
            return true;
    }
    return false;
}

static const char *advise_any_make(const struct work *work, enum advice_goal goal)
{
    switch (goal) {
    case ADVICE_START_SOONER:
        return is_from_cmake(work) ? NULL
                                   : "List it first among its target's prerequisites: make starts "
                                     "them in that order.";
    case ADVICE_RUN_SIDE_BY_SIDE:
        return is_from_cmake(work) ? NULL
                                   : "Look for what keeps them in line: one recipe that holds them "
                                     "all, .NOTPARALLEL, or prerequisites that are not needed.";
    case ADVICE_UNROLL_LOOP:
        if (any_make_mentions(work, "-recursive"))
            return "Automake builds its SUBDIRS one after another, whatever -j is.";
        return "Make each folder a target of its own, with the folders that it needs as "
               "prerequisites, so that -j can run them side by side.";
    default:
        return NULL;
    }
}

static const char *advise_gnu_make(const struct work *work, enum advice_goal goal)
{
    switch (goal) {
    case ADVICE_RUN_ONCE:
        return "Run it once and keep the result. If it is in $(shell ...), assign the variable "
               "with := so that each use does not run it again.";
    case ADVICE_SHARE_JOBS:
        return "Start it with $(MAKE), or put a + before the line of the recipe, and leave it "
               "MAKEFLAGS.";
    case ADVICE_LESS_OVERHEAD:
        if (is_from_cmake(work) || has_no_built_in_rules(work))
            return NULL;
        return "If the Makefile neither needs built-in rules nor turns them off, run make -r, "
               "which "
               "spares a search through them for every file.";
    default:
        return advise_any_make(work, goal);
    }
}

const struct toolchain gnu_make_toolchain = {.traits = gnu_traits, .advise = advise_gnu_make};
const struct toolchain bsd_make_toolchain = {.traits = bsd_traits, .advise = advise_any_make};
