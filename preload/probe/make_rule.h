/* make_rule: records the files that one of GNU make's rules lists, and their times. make decides by
 * those, and a recipe need not open them. */
#pragma once

#include "preload/probe/make_memory.h"

/* After a line of the target's recipe has run as `child`. */
void make_rule_send(const struct make_file *target, int32_t child, bool with_inputs);
