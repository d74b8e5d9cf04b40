/* diff_answer: a comparison of two builds, as an answer. docs/diff.md lists its keys. */
#pragma once

#include "cli/answers/answer.h"
#include "cli/answers/diff/gate.h"

/* `gate` is NULL if none was asked for. */
void diff_answer(struct answer *answer, struct diff *diff, struct baseline *baseline,
                 struct gate *gate);
/* A total of that metric, and how it changed: people see "+1.2s (+40%)". */
struct value metric_value(enum metric metric, int64_t amount);
void row_add_difference(struct row *row, enum metric metric, int64_t before, int64_t after);
