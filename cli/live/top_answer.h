/* top_answer: the running builds, as an answer. docs/top.md lists its keys. */
#pragma once

#include "cli/answers/answer.h"
#include "cli/live/followed.h"

void top_answer(struct answer *answer, const struct followed *followed);
