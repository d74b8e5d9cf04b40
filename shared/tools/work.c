#include "shared/tools/work.h"

#include <stdlib.h>
#include <string.h>

const struct program *work_parent_of(const struct work *work, const struct program *program)
{
    const struct program *programs = work->build->programs.items;

    return program->parent < (size_t)(program - programs) ? &programs[program->parent] : NULL;
}

struct work work_of(const struct build *build, const struct program *program, struct pool *pool)
{
    struct tool_call call = tool_of_program(program);
    struct work work = {build, program, call, program, call, pool};

    while (tool_compiles_or_links(work.call.tool) && (program = work_parent_of(&work, program))) {
        call = tool_of_program(program);
        if (tool_compiles_or_links(call.tool)) {
            work.driver = program;
            work.driver_call = call;
        }
    }
    return work;
}

static const char *find_word(const struct work *work, const char *text, bool at_start)
{
    const char *found = NULL;

    for (const struct program *program = work->program;; program = work_parent_of(work, program)) {
        struct words words = {program->argv, program->argc};

        words_take(&words);
        for (const char *word; (word = words_take(&words));)
            if (at_start ? strstr(word, text) == word : strstr(word, text) != NULL)
                found = word;
        if (program == work->driver)
            return found;
    }
}

const char *work_find_argument(const struct work *work, const char *text)
{
    return find_word(work, text, false);
}

const char *work_find_option(const struct work *work, const char *prefix)
{
    return find_word(work, prefix, true);
}

const struct program *work_find_ancestor(const struct work *work, const char *name)
{
    const struct program *program = work->program;

    while ((program = work_parent_of(work, program)))
        if (strcmp(tool_of_program(program).name, name) == 0)
            return program;
    return NULL;
}

struct passes work_find_passes(const struct work *work, const char *names, const char *argument)
{
    const struct program *programs = work->build->programs.items;
    size_t count = work->build->programs.count, driver = (size_t)(work->driver - programs);
    bool *is_inside = mem_alloc(count, sizeof *is_inside);
    struct passes passes = {0};

    for (size_t i = driver; i < count; i++) {
        is_inside[i] = i == driver || (programs[i].parent < i && is_inside[programs[i].parent]);
        if (!is_inside[i] || programs[i].forked)
            continue;

        struct tool_call call = tool_of_program(&programs[i]);
        if (words_listed(call.name, names) && (!argument || tool_has_argument(&call, argument)) &&
            passes.count++ == 0)
            passes.first = &programs[i];
    }
    free(is_inside);
    return passes;
}
