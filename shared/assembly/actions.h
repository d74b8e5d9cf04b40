/* actions: gathers what go told its programs, for the graph and the names that follow from it. */
#pragma once

#include "shared/assembly/state.h"

void actions_note(struct assembly *assembly, struct record *record);
/* Comes once every process is settled, and before tree_arrange. */
void actions_store(struct assembly *assembly);
