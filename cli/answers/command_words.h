/* command_words: how two commands differ, in a few words. */
#pragma once

#include "shared/base/buffer.h"
#include "shared/model/build.h"

enum command_wording {
    WORDS_EXACT,
    WORDS_OF_ANY_RUN,      /* without hashes, temporary names and the number of jobs */
    WORDS_OF_ANY_CHECKOUT, /* and without the folders of paths */
};

/* Appends "-O2 became -O1", "it gained -g" or the like; nothing if they have the same words. */
void command_words_add_change(struct buffer *out, const struct program *old,
                              const struct program *new, enum command_wording wording);
