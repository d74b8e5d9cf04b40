#include "cli/answers/command_words.h"

#include "shared/base/hash.h"
#include "shared/tools/portable.h"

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

static void add_command(struct buffer *out, const struct program *program,
                        enum command_wording wording)
{
    buffer_add(out, "");
    if (wording != WORDS_EXACT)
        portable_add_command(out,
                             &(struct origin){program->cwd,
                                              .keeps_folders = wording == WORDS_OF_ANY_RUN,
                                              .pids = {program->pid}},
                             program);
    else
        buffer_append(out, program->argv, program_argv_size(program));
}

void command_words_add_change(struct buffer *out, const struct program *old,
                              const struct program *new, enum command_wording wording)
{
    struct buffer before = {0}, after = {0}, lost = {0}, gained = {0};

    add_command(&before, old, wording);
    add_command(&after, new, wording);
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
