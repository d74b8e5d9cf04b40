#include "cli/spelling.h"

#include <string.h>

enum {
    MAX_LENGTH = 32,
    LETTERS_PER_EDIT = 3,
};

/* An edit adds, drops or changes a letter, or swaps two neighbours. */
static size_t count_edits(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t edits[MAX_LENGTH + 1][MAX_LENGTH + 1] = {{0}};

    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            size_t least = i + j;

            if (i > 0 && j > 0) {
                least = MIN_OF(edits[i - 1][j], edits[i][j - 1]) + 1;
                least = MIN_OF(least, edits[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                least = MIN_OF(least, edits[i - 2][j - 2] + 1);
            edits[i][j] = least;
        }
    }
    return edits[a_length][b_length];
}

void spelling_consider(struct spelling *spelling, const char *name)
{
    size_t typed_length = strlen(spelling->typed), length = strlen(name);

    if (typed_length > MAX_LENGTH || length > MAX_LENGTH)
        return;

    size_t edits = count_edits(spelling->typed, typed_length, name, length);
    bool is_part = typed_length >= LETTERS_PER_EDIT && strstr(name, spelling->typed);
    bool is_near = is_part || edits * LETTERS_PER_EDIT <= MAX_OF(typed_length, length);

    if (is_near && (!spelling->nearest || edits < spelling->edits)) {
        spelling->nearest = name;
        spelling->edits = edits;
    }
}
