/* Node.js, its package managers, and the tools that run their scripts. */
#include "shared/base/hash.h"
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

static enum title add_command_title(struct buffer *out, const struct untitled_step *step)
{
    buffer_add(out, step->name);
    return TITLE_IN_FOLDER;
}

/* NULL unless the folder has that file, with JSON in it. */
static json_t *read_json(struct reading *reading, const char *folder, const char *name)
{
    const char *path = pool_printf(&reading->pool, "%s/%s", folder, name);
    const char *text = reading_has_file(reading, path) ? reading->load(reading, path) : NULL;

    return text ? json_loads(text, 0, NULL) : NULL;
}

/* The order in which a tool runs the scripts of several packages. */
struct workspace {
    struct build *build;
    struct reading *reading;
    json_t *turbo;      /* the settings at its top, if turbo runs it */
    bool is_sorted;     /* otherwise: whether a package follows those that it depends on */
    struct map targets; /* the latest so far, by package and task */
};

static uint64_t hash_task(const char *package, size_t length, const char *task)
{
    return hash_mix(hash_bytes(package, length), hash_text(task));
}

static void need_task(struct workspace *workspace, const char *package, size_t length,
                      const char *task)
{
    uint32_t target = map_get(&workspace->targets, hash_task(package, length, task));

    if (target != MAP_ABSENT)
        declared_add_need(&workspace->build->declared, target);
}

/* `need` is as in turbo's dependsOn: TASK of the same package, PACKAGE#TASK, or ^TASK of each
 * dependency. */
static void add_need(struct workspace *workspace, const char *package, json_t *manifest,
                     const char *need)
{
    static const char *const lists[] = {"dependencies", "devDependencies", "optionalDependencies"};
    const char *task = strchr(need, '#');

    if (task)
        need_task(workspace, need, (size_t)(task - need), task + 1);
    else if (*need != '^')
        need_task(workspace, package, strlen(package), need);
    for (size_t i = 0; *need == '^' && i < ARRAY_LEN(lists); i++) {
        json_t *list = json_object_get(manifest, lists[i]);

        for (void *at = json_object_iter(list); at; at = json_object_iter_next(list, at))
            need_task(workspace, json_object_iter_key(at), strlen(json_object_iter_key(at)),
                      need + 1);
    }
}

static json_t *needs_of_task(json_t *settings, const char *task)
{
    json_t *tasks = json_object_get(settings, "tasks");

    return json_object_get(
        json_object_get(tasks ? tasks : json_object_get(settings, "pipeline"), task), "dependsOn");
}

/* turbo runs `npm run TASK` or the like. */
static const char *task_of(const struct program *child)
{
    struct words words = {child->argv, child->argc};

    for (const char *word; (word = words_take(&words));)
        if (strcmp(word, "run") == 0)
            return words_take(&words);
    return NULL;
}

static void add_turbo_needs(struct workspace *workspace, const struct program *child,
                            json_t *manifest, const char *task)
{
    json_t *own = read_json(workspace->reading, child->cwd, "turbo.json");
    json_t *needs = needs_of_task(own, task);

    if (!needs)
        needs = needs_of_task(workspace->turbo,
                              pool_printf(&workspace->reading->pool, "%s#%s", child->label, task));
    if (!needs)
        needs = needs_of_task(workspace->turbo, task);
    for (size_t i = 0; i < json_array_size(needs); i++)
        if (json_is_string(json_array_get(needs, i)))
            add_need(workspace, child->label, manifest,
                     json_string_value(json_array_get(needs, i)));
    json_decref(own);
}

static void declare_order(struct workspace *workspace, uint32_t index, json_t *manifest)
{
    const struct program *child = &workspace->build->programs.items[index];
    const char *task = workspace->turbo ? task_of(child) : workspace->is_sorted ? "" : NULL;

    if (!task)
        return;

    uint32_t target = declared_add_target(&workspace->build->declared,
                                          (struct target){index, .pool = NO_JOB_POOL});
    if (workspace->turbo) {
        add_turbo_needs(workspace, child, manifest, task);
    } else {
        add_need(workspace, child->label, manifest, "");
        add_need(workspace, child->label, manifest, "^");
    }
    map_put(&workspace->targets, hash_task(child->label, strlen(child->label), task), target);
}

/* A script starts in the folder of its package. */
static void label_packages(struct build *build, const struct program *scheduler,
                           const uint32_t *children, size_t count, struct reading *reading)
{
    struct tool_call call = tool_of_program(scheduler);
    struct workspace workspace = {
        build,
        reading,
        .turbo = strcmp(call.name, "turbo") == 0 && !tool_has_argument(&call, "--parallel")
                     ? read_json(reading, scheduler->cwd, "turbo.json")
                     : NULL,
        .is_sorted = strcmp(call.name, "pnpm") == 0 && !tool_has(&call, TOOL_IN_SEQUENCE) &&
                     !tool_has_argument(&call, "--parallel --no-sort --reverse"),
    };

    for (size_t i = 0; i < count; i++) {
        struct program *child = &build->programs.items[children[i]];

        if (!child->cwd || child->cwd == build->programs.items[0].cwd)
            continue;

        json_t *manifest = read_json(reading, child->cwd, "package.json");
        const char *name = json_string_value(json_object_get(manifest, "name"));
        if (name && *name && strlen(name) <= MAX_PACKAGE_NAME) {
            child->label = pool_intern(&build->pool, name);
            declare_order(&workspace, children[i], manifest);
        }
        json_decref(manifest);
    }
    json_decref(workspace.turbo);
    map_free(&workspace.targets);
}

const struct toolchain node_toolchain = {.find_script = find_command};
const struct toolchain npm_toolchain = {traits_of_manager, .add_title = add_command_title,
                                        .label_children = label_packages};
const struct toolchain task_runner_toolchain = {.add_title = add_command_title,
                                                .label_children = label_packages};
