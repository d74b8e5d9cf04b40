#include "cli/answers/rebuild/cause_finder.h"

#include "shared/base/hash.h"

uint32_t finder_forcing_input(const struct causes *causes, const struct recipe *recipe)
{
    FOR_EACH_RULE_INPUT (input, causes->build, recipe_first_program(&causes->recipes, recipe))
        if (causes->build->files.items[input.file].is_absent &&
            causes->recipes.maker[input.file] == NO_RECIPE)
            return input.file;
    return NO_FILE;
}

/* A script's command would have run anyway. So would a recipe whose output never exists, unless it
 * is only a link in a chain of such. */
static bool carries_cause(const struct causes *causes, const struct feed *feed)
{
    const struct recipe *to = &causes->recipes.list.items[feed->to];

    if (to->scheduler == NO_PROGRAM)
        return false;
    if (to->unmade != NO_FILE)
        return feed->file != NO_FILE && causes->build->files.items[feed->file].is_absent;
    return feed->is_listed || !to->lists_all || finder_forcing_input(causes, to) != NO_FILE;
}

static void reach(struct causes *causes, uint32_t recipe, uint32_t feed)
{
    if (causes->is_reached[recipe])
        return;
    causes->is_reached[recipe] = true;
    causes->feed_into[recipe] = feed;
    *ARRAY_PUSH(&causes->reached) = recipe;
}

void finder_follow(struct causes *causes, const uint32_t *roots, size_t count, const bool *known)
{
    const struct feed *feeds = causes->recipes.feeds.items;

    while (causes->reached.count > 0)
        causes->is_reached[causes->reached.items[--causes->reached.count]] = false;
    for (size_t i = 0; i < count; i++)
        reach(causes, roots[i], NO_FEED);
    for (size_t i = 0; i < causes->reached.count; i++)
        for (uint32_t at = causes->recipes.list.items[causes->reached.items[i]].last_feed;
             at != NO_FEED; at = feeds[at].earlier)
            if (!(known && known[feeds[at].to]) && carries_cause(causes, &feeds[at]))
                reach(causes, feeds[at].to, at);
}

void causes_follow(struct causes *causes, const struct cause *cause)
{
    finder_follow(causes, cause->roots.items, cause->roots.count, NULL);
}

struct cause *finder_add_root(struct finder *finder, uint32_t recipe, enum reason reason,
                              uint32_t file, uint64_t key)
{
    struct causes *causes = finder->causes;
    uint32_t index = map_get(&finder->cause_by_key, key = hash_mix(hash_mix(0, key), reason));

    if (index == MAP_ABSENT) {
        map_put(&finder->cause_by_key, key, index = (uint32_t)causes->list.count);
        *ARRAY_PUSH(&causes->list) = (struct cause){reason, file, .other_file = NO_FILE};
    }

    struct cause *cause = &causes->list.items[index];
    if (cause->roots.count == 0 || cause->roots.items[cause->roots.count - 1] != recipe)
        *ARRAY_PUSH(&cause->roots) = recipe;
    if (!finder->is_explained[recipe]) {
        finder_follow(causes, &recipe, 1, finder->is_explained);
        for (size_t i = 0; i < causes->reached.count; i++)
            finder->is_explained[causes->reached.items[i]] = true;
    }
    return cause;
}

struct cause *finder_add_file_root(struct finder *finder, uint32_t recipe, enum reason reason,
                                   uint32_t file)
{
    const char *path = finder->files[file].path;

    return finder_add_root(finder, recipe, reason, file, hash_text(path));
}

void finder_add_command_root(struct finder *finder, uint32_t recipe)
{
    finder_add_root(finder, recipe, REASON_NEW_COMMAND, finder_recipe(finder, recipe)->product,
                    hash_bytes(finder->text.data, finder->text.size))
        ->change = pool_intern(&finder->causes->pool, finder->text.data);
}

bool finder_has_read(const struct finder *finder, uint32_t program, uint32_t file)
{
    FOR_EACH_READ (read, finder->build, &finder->build->programs.items[program])
        if (read.file == file)
            return true;
    return false;
}

bool finder_recipe_has_read(const struct finder *finder, const struct recipe *recipe, uint32_t file)
{
    FOR_EACH_RECIPE_PROGRAM (program, finder->recipes, recipe)
        if (finder_has_read(finder, program, file))
            return true;
    return false;
}
