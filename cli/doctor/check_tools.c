/* Checks of the programs in PATH. They are read as the probe reads them, and never run. */
#include "cli/doctor/checks.h"

#include "cli/support/build_tools.h"
#include "shared/base/buffer.h"
#include "shared/base/path.h"
#include "shared/signal_safe/executable.h"
#include "shared/tools/tool_table.h"

#include <stdlib.h>
#include <string.h>

static const char *find_in_path(const char *name, char storage[PATH_MAX])
{
    return executable_search(name, getenv("PATH"), storage, PATH_MAX) == storage ? storage : NULL;
}

void check_build_tools(const struct trials *trials, struct verdict *verdict)
{
    struct build_tools tools;
    struct buffer found = {0};

    (void)trials;
    build_tools_find(&tools);
    for (size_t i = 0; i < tools.list.count; i++) {
        const struct build_tool *tool = &tools.list.items[i];

        if (tool->way == WAY_NONE)
            verdict_limited(verdict, "start it with proctrace-run",
                            "%s %s, so LD_PRELOAD alone does not trace it", tool->path,
                            tool->obstacle);
        else if (tool->way == WAY_BY_PARENT)
            verdict_limited(verdict, "run it by name after `proctrace env`, or with proctrace-run",
                            "%s %s, so it is not traced if a shell that began without LD_PRELOAD "
                            "runs it by its path",
                            tool->path, tool->obstacle);
        buffer_printf(&found, "%s%s", found.size ? ", " : "", tool->name);
    }
    if (found.size)
        verdict_ok(verdict, "can start a trace: %s", found.data);
    else
        verdict_ok(verdict, "none is in PATH");
    buffer_free(&found);
    build_tools_free(&tools);
}

/* The variable that puts the program in front of a build's compiler, or NULL. */
static const char *find_wrapping_variable(const char *program)
{
    const char *found = NULL;

    for (size_t i = 0; wrapper_variables[i] && !found; i++) {
        const char *value = getenv(wrapper_variables[i]);
        char *words = mem_strdup(value ? value : "");

        for (char *rest = words, *word; (word = strsep(&rest, " ;"));)
            if (strcmp(path_base(word), program) == 0)
                found = wrapper_variables[i];
        free(words);
    }
    return found;
}

static void check_wrapping(struct verdict *verdict, const char *client, const struct server *server)
{
    const char *variable = find_wrapping_variable(client);

    if (variable)
        verdict_limited(verdict, server->remedy, "%s names %s, so traces may lack the work of %s",
                        variable, client, server->name);
}

/* A client that is merely installed is no fault: most builds never run it. */
static void check_installed(struct verdict *verdict, const char *client,
                            const struct server *server)
{
    char path[PATH_MAX];

    if (find_in_path(client, path))
        verdict_ok(verdict, "only if your build uses %s: %s", path, server->remedy);
}

static void check_clients(struct verdict *verdict,
                          void (*check)(struct verdict *, const char *, const struct server *))
{
    for (const struct tool *tool = tool_table; tool->names; tool++) {
        char *names = tool->server ? mem_strdup(tool->names) : NULL;

        for (char *rest = names, *client; (client = strsep(&rest, " "));)
            check(verdict, client, tool->server);
        free(names);
    }
}

void check_servers(const struct trials *trials, struct verdict *verdict)
{
    (void)trials;
    check_clients(verdict, check_wrapping);
    check_clients(verdict, check_installed);
    if (verdict->notes.count == 0)
        verdict_ok(verdict, "none is in PATH");
}
