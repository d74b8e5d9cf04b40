#include "cli/answers/rebuild/command_change.h"

#include "shared/base/hash.h"

#include <string.h>

enum {
    MOST_WORDS_SHOWN = 3
};

/* A shell's command is one argument, so arguments are split further. */
static const char *take_word(const char **next, const char *end, size_t *length)
{
    while (*next < end && strchr(" \t\n", **next))
        ++*next;

    const char *word = *next;
    *length = word < end ? strcspn(word, " \t\n") : 0;
    *next += *length;
    return word < end ? word : NULL;
}

/* Appends the words of `text` that `other` has less often. */
static void add_extra_words(struct buffer *out, const struct buffer *text,
                            const struct buffer *other)
{
    struct map counts = {0};
    size_t length, extra = 0;

    for (const char *next = other->data, *word;
         (word = take_word(&next, other->data + other->size, &length));) {
        uint32_t count = map_get(&counts, hash_bytes(word, length));

        map_put(&counts, hash_bytes(word, length), count == MAP_ABSENT ? 1 : count + 1);
    }
    for (const char *next = text->data, *word;
         (word = take_word(&next, text->data + text->size, &length));) {
        uint32_t left = map_get(&counts, hash_bytes(word, length));

        if (left != MAP_ABSENT && left > 0)
            map_put(&counts, hash_bytes(word, length), left - 1);
        else if (extra++ < MOST_WORDS_SHOWN)
            buffer_printf(out, "%s%.*s", extra > 1 ? " " : "", (int)length, word);
    }
    if (extra > MOST_WORDS_SHOWN)
        buffer_printf(out, " and %zu more", extra - MOST_WORDS_SHOWN);
    map_free(&counts);
}

static void add_command(struct buffer *out, const struct program *program, bool is_portable)
{
    buffer_add(out, "");
    if (is_portable)
        portable_add_command(out, &(struct origin){program->cwd, .keeps_folders = true}, program);
    else
        buffer_append(out, program->argv, program_argv_size(program));
}

static void describe(struct buffer *out, const struct program *old, const struct program *new,
                     bool is_portable)
{
    struct buffer before = {0}, after = {0}, lost = {0}, gained = {0};

    add_command(&before, old, is_portable);
    add_command(&after, new, is_portable);
    add_extra_words(&lost, &before, &after);
    add_extra_words(&gained, &after, &before);
    if (lost.size > 0 && gained.size > 0)
        buffer_printf(out, "%s became %s", lost.data, gained.data);
    else if (lost.size + gained.size > 0)
        buffer_printf(out, "it %s %s", lost.size > 0 ? "lost" : "gained",
                      lost.size > 0 ? lost.data : gained.data);
    buffer_free(&before);
    buffer_free(&after);
    buffer_free(&lost);
    buffer_free(&gained);
}

static const struct program *commander(const struct graph *graph, uint32_t step)
{
    return &graph->build->programs.items[graph->keys.commanders[step]];
}

/* Files get their times from a clock that lags a little. */
static bool made_old_outputs(const struct build *old, const struct recipe *recipe)
{
    return recipe->newest_ns >= old->start_time_ns - NS_PER_S &&
           recipe->newest_ns - old->start_time_ns <= old->end_us * NS_PER_US;
}

static enum command_change compare_step(const struct graph *graph, uint32_t step,
                                        const struct earlier_build *earlier, struct buffer *out)
{
    if (earlier->step_of[step] == NO_STEP)
        return COMMAND_NOT_SEEN;

    const struct program *old = commander(earlier->graph, earlier->step_of[step]),
                         *new = commander(graph, step);
    size_t size = program_argv_size(new);
    if (!old->cwd || !new->cwd || strcmp(old->cwd, new->cwd) != 0)
        return COMMAND_NOT_SEEN;
    if (size == program_argv_size(old) && memcmp(old->argv, new->argv, size) == 0)
        return COMMAND_SAME;
    /* Hashes in names follow from the change, and would only hide it. */
    describe(out, old, new, true);
    if (out->size == 0)
        describe(out, old, new, false);
    if (out->size == 0)
        buffer_add(out, "its words are in another order");
    return COMMAND_DIFFERS;
}

/* Lines that write nothing only talk, and their words may count the build's progress. */
enum command_change command_change_find(const struct recipes *recipes, const struct recipe *recipe,
                                        const struct earlier_build *earlier, struct buffer *out)
{
    enum command_change change = COMMAND_NOT_SEEN;

    buffer_truncate(out, 0);
    for (uint32_t step = recipe->first_step;
         earlier && step != NO_STEP && change != COMMAND_DIFFERS; step = recipes->next_step[step])
        if (recipe->step_count == 1 || recipes->graph->keys.identities[step].by_output) {
            enum command_change own = compare_step(recipes->graph, step, earlier, out);

            change = MAX_OF(change, own);
        }
    return change == COMMAND_DIFFERS && made_old_outputs(earlier->graph->build, recipe)
               ? COMMAND_CHANGED
               : change;
}
