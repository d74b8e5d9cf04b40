/* history_answer: a history, as an answer. docs/history.md lists its keys. */
#pragma once

#include "cli/answers/answer.h"
#include "cli/answers/history/history.h"

void history_answer(struct answer *answer, struct history *history);
