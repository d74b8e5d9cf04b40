/* sorting: puts programs and counters that came in any order into the model's. */
#pragma once

#include "shared/model/build.h"

/* Takes programs whose `parent` is any index, and sorts them by start with parents first. A loop is
 * cut, and a child that starts before its parent is made to start with it; both add a warning.
 * The profile's samples follow their programs. */
void sorting_sort_programs(struct build *build);
/* Moves each program to its index in `places`, which is used up, with all that refers to it. */
void sorting_move_programs(struct build *build, uint32_t *places);
/* Sorts points that were pushed directly, and thins them as counter_add would have. */
void sorting_sort_counter(struct counter *counter);
