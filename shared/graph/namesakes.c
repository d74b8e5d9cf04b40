#include "shared/graph/namesakes.h"

#include "shared/base/hash.h"
#include "shared/base/path.h"
#include "shared/tools/portable.h"
#include "shared/tools/subject.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_PARTS_SHOWN = 6, /* of a path */
};

/* What may differ between namesakes, the most telling first. */
enum facet {
    FACET_SOURCE,
    FACET_OUTPUT,
    FACET_FOLDER,
    FACET_COMMAND,
    FACET_COUNT,
};

struct namesake {
    uint32_t step;
    uint16_t invocation;
    const char *name; /* interned, as is the next */
    const char *text; /* of the facet that is being tried */
};

struct teller {
    const struct build *build;
    struct steps *steps;
    const char *const *outputs;
    struct pool texts;
    struct buffer text, path;
};

static const char *text_of_facet(struct teller *teller, uint32_t index, enum facet facet)
{
    const struct step *step = &teller->steps->items[index];
    const struct program *programs = teller->build->programs.items;
    const struct program *first = &programs[step->command], *main = &programs[step->main];
    uint32_t root = teller->build->invocations.count > 0
                        ? teller->build->invocations.items[first->invocation].root
                        : 0;
    struct origin origin = {
        .build_folder = programs[root].cwd,
        .pids = {first->pid, main->pid,
                 step->scheduler == NO_PROGRAM ? 0 : programs[step->scheduler].pid},
        .keeps_folders = true,
    };
    const char *path = step->title && facet != FACET_FOLDER ? NULL
                       : facet == FACET_OUTPUT              ? teller->outputs[index]
                       : facet == FACET_FOLDER              ? main->cwd
                       : facet == FACET_SOURCE ? subject_source_path(teller->build, main)
                                               : NULL;

    buffer_truncate(&teller->text, 0);
    if (facet == FACET_COMMAND && !step->is_worker)
        portable_add_command(&teller->text, &origin, first->forked ? main : first);
    if (path) {
        path_resolve(&teller->path, main->cwd, path);
        if (!portable_add_path(&teller->text, &origin, buffer_text(&teller->path)))
            buffer_truncate(&teller->text, 0);
    }
    return pool_intern(&teller->texts, buffer_text(&teller->text));
}

static const char *last_parts(const char *path, int count)
{
    const char *start = path + strlen(path);

    while (start > path && (start[-1] != '/' || --count > 0))
        start--;
    return start;
}

static size_t count_different(const struct namesake *group, size_t count, int parts)
{
    struct map seen = {0};

    for (size_t i = 0; i < count; i++) {
        const char *shown = last_parts(group[i].text, parts);

        map_put(&seen, hash_text(shown), 0);
    }

    size_t different = seen.count;
    map_free(&seen);
    return different;
}

/* A path to what the name ends in takes its place: "cc1 a.c" becomes "cc1 lib/a.c". Any other text
 * is added between `before` and `after`. */
static void rename_step(struct teller *teller, struct namesake *namesake, const char *before,
                        const char *shown, const char *after)
{
    const char *space = strrchr(namesake->name, ' ');
    bool replaces = space && strcmp(space + 1, path_base(shown)) == 0;

    buffer_truncate(&teller->text, 0);
    if (replaces)
        buffer_append(&teller->text, namesake->name, (size_t)(space + 1 - namesake->name));
    else
        buffer_printf(&teller->text, "%s%s", namesake->name, before);
    subject_add_path_text(&teller->text, shown);
    buffer_add(&teller->text, replaces ? "" : after);
    namesake->name = pool_intern(&teller->steps->pool, buffer_text(&teller->text));
    teller->steps->items[namesake->step].name = namesake->name;
}

/* As little of each path is shown as tells it from the others. */
static void add_paths(struct teller *teller, struct namesake *group, size_t count, enum facet facet)
{
    static const char *const joints[] = {
        [FACET_SOURCE] = " from ", [FACET_OUTPUT] = " for ", [FACET_FOLDER] = " in "};
    size_t different = count_different(group, count, MOST_PARTS_SHOWN);
    int parts = 1;

    if (different == 1)
        return;
    while (count_different(group, count, parts) < different)
        parts++;
    for (struct namesake *namesake = group; namesake < group + count; namesake++) {
        const char *shown = last_parts(namesake->text, parts);

        if (*shown)
            rename_step(teller, namesake, joints[facet], shown, "");
    }
}

/* Moves `*text` to its next word, and returns that word's length; 0 at the end. */
static size_t find_word(const char **text)
{
    static const char separators[] = " \t\n;'\"";

    *text += strspn(*text, separators);
    return strcspn(*text, separators);
}

/* How many of the commands have each word, by its hash. */
static struct map count_words(const struct namesake *group, size_t count)
{
    struct map uses = {0}, last_user = {0};

    for (uint32_t i = 0; i < count; i++) {
        const char *word = group[i].text;

        for (size_t length; (length = find_word(&word)); word += length) {
            uint64_t hash = hash_bytes(word, length);
            uint32_t user = map_get(&last_user, hash);

            if (user != i)
                map_put(&uses, hash, user == MAP_ABSENT ? 1 : map_get(&uses, hash) + 1);
            map_put(&last_user, hash, i);
        }
    }
    map_free(&last_user);
    return uses;
}

static void add_rarest_words(struct teller *teller, struct namesake *group, size_t count)
{
    struct map uses = count_words(group, count);

    for (struct namesake *namesake = group; namesake < group + count; namesake++) {
        const char *word = namesake->text, *rarest = NULL;
        size_t fewest = count;

        for (size_t length; (length = find_word(&word)); word += length) {
            uint32_t users = map_get(&uses, hash_bytes(word, length));

            /* What a shell has yet to expand says little. */
            if (users < fewest && strcspn(word, "$`") >= length) {
                fewest = users;
                rarest = word;
            }
        }
        if (!rarest)
            continue;

        size_t length = find_word(&rarest);
        /* The start of an absolute path differs between checkouts. */
        int parts = *rarest == '/' ? 2 : MOST_PARTS_SHOWN;
        buffer_truncate(&teller->path, 0);
        buffer_append(&teller->path, rarest, length);
        rename_step(teller, namesake, " (", last_parts(teller->path.data, parts), ")");
    }
    map_free(&uses);
}

static void try_facet(struct teller *teller, struct namesake *group, size_t count, enum facet facet)
{
    bool differs = false;

    for (size_t i = 0; i < count; i++) {
        group[i].text = text_of_facet(teller, group[i].step, facet);
        differs |= group[i].text != group[0].text;
    }
    if (differs && facet == FACET_COMMAND)
        add_rarest_words(teller, group, count);
    else if (differs)
        add_paths(teller, group, count, facet);
}

/* A driver's children that are alike and ran side by side are numbered in order of start. */
static void number_workers(struct teller *teller, const struct namesake *group, size_t count)
{
    struct steps *steps = teller->steps;
    bool overlap = false;

    for (size_t i = 0; i < count; i++) {
        const struct step *step = &steps->items[group[i].step];

        if (step->scheduler == NO_PROGRAM || !role_drives(steps->roles[step->scheduler]))
            return;
        overlap |= i > 0 && step->start_us < steps->items[group[i - 1].step].end_us;
    }
    for (size_t i = 0; overlap && i < count; i++)
        steps->items[group[i].step].name =
            pool_printf(&steps->pool, "%s #%zu", group[i].name, i + 1);
}

static int compare_names(const void *left, const void *right)
{
    const struct namesake *a = left, *b = right;

    if (a->invocation != b->invocation)
        return COMPARE(a->invocation, b->invocation);
    return COMPARE((uintptr_t)a->name, (uintptr_t)b->name);
}

static int compare_namesakes(const void *left, const void *right)
{
    int order = compare_names(left, right);

    return order ? order
                 : COMPARE(((const struct namesake *)left)->step,
                           ((const struct namesake *)right)->step);
}

/* By program. The thousands of checks of a configure script need no names of their own. */
static bool *find_checks(const struct build *build, const struct steps *steps)
{
    bool *is_check = mem_alloc(build->programs.count, sizeof *is_check);

    for (size_t i = 0; i < build->programs.count; i++) {
        const struct program *program = &build->programs.items[i];

        is_check[i] =
            (program->parent < i && is_check[program->parent]) ||
            (steps->of_program[i] == NO_STEP && program_has_trait(program, TOOL_CONFIGURES));
    }
    return is_check;
}

/* Returns how many of the steps share their name with another, and puts them in `namesakes`. */
static size_t find_namesakes(struct teller *teller, struct namesake *namesakes)
{
    const struct steps *steps = teller->steps;
    bool *is_check = find_checks(teller->build, steps);
    struct map first_with_name = {0};
    size_t count = 0;

    for (uint32_t i = 0; i < steps->count; i++) {
        const char *name = steps->items[i].name;
        uint16_t invocation = teller->build->programs.items[steps->items[i].first].invocation;

        if (is_check[steps->items[i].first])
            continue;

        uint64_t hash = hash_mix(hash_text(name), invocation);
        uint32_t first = map_get(&first_with_name, hash);
        map_put(&first_with_name, hash, first == MAP_ABSENT ? i : (uint32_t)steps->count);
        if (first == MAP_ABSENT)
            continue;
        name = pool_intern(&teller->steps->pool, name);
        if (first < steps->count)
            namesakes[count++] = (struct namesake){first, invocation, name, NULL};
        namesakes[count++] = (struct namesake){i, invocation, name, NULL};
    }
    map_free(&first_with_name);
    free(is_check);
    return count;
}

void namesakes_tell_apart(const struct build *build, struct steps *steps,
                          const char *const *outputs)
{
    struct teller teller = {.build = build, .steps = steps, .outputs = outputs};
    struct namesake *all = mem_alloc(steps->count, sizeof *all);
    size_t count = find_namesakes(&teller, all);

    for (enum facet facet = 0; facet <= FACET_COUNT; facet++) {
        mem_sort(all, count, sizeof *all, compare_namesakes);
        for (size_t start = 0, end = 0; start < count; start = end) {
            while (end < count && compare_names(&all[end], &all[start]) == 0)
                end++;
            if (end - start > 1 && facet < FACET_COUNT)
                try_facet(&teller, all + start, end - start, facet);
            else if (end - start > 1)
                number_workers(&teller, all + start, end - start);
        }
    }
    free(all);
    pool_free(&teller.texts);
    buffer_free(&teller.text);
    buffer_free(&teller.path);
}
