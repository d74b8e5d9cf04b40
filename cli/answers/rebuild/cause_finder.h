/* cause_finder: the state of a search for causes, which causes.c and recurrence.c share. */
#pragma once

#include "cli/answers/rebuild/causes.h"

enum {
    MOST_MISSING_OUTPUTS = 10 /* in a build that replaced none */
};

struct finder {
    struct causes *causes;
    struct recipes *recipes;
    const struct build *build;
    const struct file *files;
    const struct earlier_build *earlier;
    struct map cause_by_key;
    bool *is_explained; /* by recipe */
    bool *is_replaced;  /* by file */
    struct buffer text;
};

static inline const struct recipe *finder_recipe(const struct finder *finder, uint32_t index)
{
    return &finder->recipes->list.items[index];
}

/* An input that is absent and that no recipe stands for, as FORCE is; or NO_FILE. */
uint32_t finder_forcing_input(const struct causes *causes, const struct recipe *recipe);
/* As causes_follow, from those recipes. It stops at the `known` ones, which may be NULL. */
void finder_follow(struct causes *causes, const uint32_t *roots, size_t count, const bool *known);
/* Recipes with the same `key` and reason share a cause. All that they lead to is then explained. */
struct cause *finder_add_root(struct finder *finder, uint32_t recipe, enum reason reason,
                              uint32_t file, uint64_t key);
struct cause *finder_add_file_root(struct finder *finder, uint32_t recipe, enum reason reason,
                                   uint32_t file);
/* The finder's `text` has the change. */
void finder_add_command_root(struct finder *finder, uint32_t recipe);
bool finder_has_read(const struct finder *finder, uint32_t program, uint32_t file);
bool finder_recipe_has_read(const struct finder *finder, const struct recipe *recipe,
                            uint32_t file);
