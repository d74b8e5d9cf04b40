/* Node.js, its package managers, and the tools that run their scripts. */
#include "shared/base/path.h"
#include "shared/signal_safe/chars.h"
#include "shared/tools/declared/reading.h"
#include "shared/tools/tool_table.h"

#include <jansson.h>
#include <string.h>

#define MODULES "node_modules/"

enum {
    MAX_PACKAGE_NAME = 214, /* as npm has it */
};

static const char installing_commands[] =
    "add audit ci dedupe fetch i install pack prune publish rebuild remove uninstall up update "
    "upgrade";

static bool is_in_bin_folder(const char *path)
{
    const char *base = path_base(path);

    return base - path > 4 && strncmp(base - 4, "bin/", 4) == 0 && strchr("/.", base[-5]);
}

/* What follows the last node_modules/; NULL if there is none. */
static const char *package_in(const char *path)
{
    const char *package = NULL;

    while ((path = strstr(path, MODULES)))
        package = path += strlen(MODULES);
    return package && *package != '.' ? package : NULL;
}

static size_t package_length(const char *package)
{
    size_t length = strcspn(package, "/");

    return *package == '@' && package[length] ? length + 1 + strcspn(package + length + 1, "/")
                                              : length;
}

/* "npm" for npm-cli.js, and "yarn" for yarn-4.1.0.cjs. */
static size_t command_length(const char *base)
{
    size_t length = strcspn(base, ".");
    const char *dash = memrchr(base, '-', length);

    return dash && (chars_after(dash, "-cli.") || chars_is_digit(dash[1])) ? (size_t)(dash - base)
                                                                           : length;
}

/* An installed command counts as itself, and any other file of a package as that package. A
 * project's own script stays `node script.js`. */
static bool find_command(struct tool_call call, struct tool_call *script)
{
    const char *path = tool_take_operand(&call);

    if (!path || strpbrk(path, "();"))
        return false;

    const char *base = path_base(path), *package = package_in(path);
    size_t length = command_length(base);
    bool is_entry = chars_listed(base, length, "bin cli cmd entry index main run ");

    *script = tool_call_of_script(path, call.arguments);
    if ((package || is_in_bin_folder(path) || strstr(path, "/.yarn/")) &&
        tool_call_become(script, base, length))
        return true;
    if (is_in_bin_folder(path) && !is_entry && (package || !base[length])) {
        script->title = base;
        script->title_length = package ? length : strlen(base);
        return true;
    }
    if (!package)
        return false;
    if (!is_entry || !tool_call_become(script, package, package_length(package))) {
        script->title = package;
        script->title_length = package_length(package);
    }
    return true;
}

static unsigned traits_of_manager(struct tool_call call, unsigned traits)
{
    bool is_npm = strcmp(call.name, "npm") == 0;
    bool is_parallel = tool_has_argument(&call, "-r --recursive recursive foreach --parallel") ||
                       tool_option_value(&call, "--filter") || tool_option_value(&call, "-F");

    const char *command = tool_take_operand(&call);
    if (command ? words_listed(command, installing_commands) : !is_npm)
        return traits | TOOL_DRIVES;
    return is_npm || !is_parallel ? traits | TOOL_IN_SEQUENCE : traits;
}

static enum title add_command_title(struct buffer *out, const struct job *job)
{
    buffer_add(out, job->name);
    return TITLE_IN_FOLDER;
}

static const char *read_package_name(struct build *build, const char *folder,
                                     struct reading *reading)
{
    const char *path = pool_printf(&reading->pool, "%s/package.json", folder);
    const char *text = reading_has_file(reading, path) ? reading->load(reading, path) : NULL;
    json_t *manifest = text ? json_loads(text, 0, NULL) : NULL;
    const char *name = json_string_value(json_object_get(manifest, "name"));

    name =
        name && *name && strlen(name) <= MAX_PACKAGE_NAME ? pool_intern(&build->pool, name) : NULL;
    json_decref(manifest);
    return name;
}

/* A script starts in the folder of its package. */
static void label_packages(struct build *build, const struct program *scheduler,
                           const uint32_t *children, size_t count, struct reading *reading)
{
    const char *folder = NULL, *name = NULL;

    (void)scheduler;
    for (size_t i = 0; i < count; i++) {
        struct program *child = &build->programs.items[children[i]];

        if (!child->cwd || child->cwd == build->programs.items[0].cwd)
            continue;
        if (child->cwd != folder)
            name = read_package_name(build, folder = child->cwd, reading);
        child->label = name;
    }
}

const struct toolchain node_toolchain = {.find_script = find_command};
const struct toolchain npm_toolchain = {traits_of_manager, .add_title = add_command_title,
                                        .label_children = label_packages};
const struct toolchain task_runner_toolchain = {.add_title = add_command_title,
                                                .label_children = label_packages};
