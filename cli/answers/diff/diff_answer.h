/* diff_answer: a comparison of two builds, as an answer. docs/diff.md lists its keys. */
#pragma once

#include "cli/answers/answer.h"
#include "cli/answers/diff/gate.h"

/* `gate` is NULL if none was asked for. */
void diff_answer(struct answer *answer, struct diff *diff, struct baseline *baseline,
                 struct gate *gate);
/* A row of the diff's causes, for which the context is the diff. */
void diff_fill_cause(struct row *row, void *context, size_t index);
