#include "shared/graph/keys/build_folder.h"

#include "shared/base/path.h"
#include "shared/model/paths.h"
#include "shared/tools/portable.h"
#include "shared/tools/tool_table.h"

#include <stdlib.h>
#include <string.h>

/* What such a scheduler configures is a part of its own build, and only when that is from clean. */
static bool runs_in_build_folder(const struct build *build, size_t index)
{
    const struct program *programs = build->programs.items;

    while (programs[index].parent < index)
        if (program_has_trait(&programs[index = programs[index].parent], TOOL_IN_BUILD_FOLDER))
            return true;
    return false;
}

/* For each invocation, the first folder that it marked as its build folder. */
static void find_marked_folders(const struct build *build, const char **folders, struct pool *pool)
{
    for (size_t i = 0; i < build->programs.count; i++) {
        const struct program *program = &build->programs.items[i];

        FOR_EACH_ACCESS (access, build, program) {
            const char *path = access_path(build, access, ACCESS_WRITE);

            if (path && !folders[program->invocation] &&
                tool_file_is(path, FILE_MARKS_BUILD_FOLDER) && !runs_in_build_folder(build, i))
                folders[program->invocation] =
                    pool_copy(pool, path, (size_t)(path_base(path) - 1 - path));
        }
    }
}

static void shorten_to_hold(struct buffer *folder, const char *path)
{
    while (!portable_inside(&(struct origin){.build_folder = buffer_text(folder)}, path)) {
        const char *slash = strrchr(folder->data, '/');

        buffer_truncate(folder, slash ? (size_t)(slash - folder->data) : 0);
    }
}

struct steps_folder {
    struct buffer path;
    bool found;
};

/* For each invocation, the folder that holds the steps of make, ninja and configure. Other
 * schedulers, such as cargo, run steps where their sources are. */
static void find_steps_folders(const struct build *build, const struct steps *steps,
                               struct steps_folder *folders)
{
    uint32_t scheduler = NO_PROGRAM;
    bool counts = false;

    for (size_t i = 0; i < steps->count; i++) {
        const struct step *step = &steps->items[i];
        const char *cwd = build->programs.items[step->first].cwd;
        struct steps_folder *folder = &folders[build->programs.items[step->first].invocation];

        if (step->scheduler != scheduler && step->scheduler != NO_PROGRAM) {
            scheduler = step->scheduler;
            counts = program_has_trait(&build->programs.items[scheduler], TOOL_IN_BUILD_FOLDER);
        }
        if (!counts || step->scheduler == NO_PROGRAM || !cwd || *cwd != '/')
            continue;
        if (!folder->found)
            buffer_add(&folder->path, cwd[1] ? cwd : "");
        folder->found = true;
        shorten_to_hold(&folder->path, cwd);
    }
}

const char **build_folders_find(const struct build *build, const struct steps *steps,
                                struct pool *pool)
{
    size_t count = MAX_OF(build->invocations.count, 1);
    const char **folders = pool_alloc(pool, count, sizeof *folders);
    struct steps_folder *of_steps = mem_alloc(count, sizeof *of_steps);

    find_marked_folders(build, folders, pool);
    find_steps_folders(build, steps, of_steps);
    for (uint32_t i = 0; i < build->programs.count; i++) {
        uint16_t invocation = build->programs.items[i].invocation;

        if (!folders[invocation] && build_starts_invocation(build, i))
            folders[invocation] = of_steps[invocation].found
                                      ? pool_intern(pool, buffer_text(&of_steps[invocation].path))
                                      : build->programs.items[i].cwd;
    }
    for (size_t i = 0; i < count; i++)
        buffer_free(&of_steps[i].path);
    free(of_steps);
    return folders;
}
