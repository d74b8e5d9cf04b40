/* Meson, whose subcommand decides what it does. */
#include "shared/tools/tool_table.h"

/* Any other first operand is a build folder, with `setup` left out. */
static const char other_subcommands[] = "compile configure devenv dist env2mfile format help init "
                                        "install introspect rewrite subprojects test wrap";

static unsigned traits_of(struct tool_call call, unsigned traits)
{
    bool is_internal = tool_has_argument(&call, "--internal");
    bool sets_up = tool_has_argument(&call, "setup");
    const char *mode = tool_take_operand(&call);

    if (sets_up || (mode && (is_internal ? words_listed(mode, "regenerate")
                                         : !words_listed(mode, other_subcommands))))
        traits |= TOOL_CONFIGURES;
    return mode && words_listed(mode, "test compile") ? TOOL_SCHEDULES : traits;
}

static const char *advise(const struct work *work, enum advice_goal goal)
{
    (void)work;
    return goal == ADVICE_FIND_FAILED_CHECK
               ? "Its output names the check that failed, and meson-log.txt has the details."
               : NULL;
}

const struct toolchain meson_toolchain = {.advise = advise, .traits = traits_of};
