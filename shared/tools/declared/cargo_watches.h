/* cargo_watches: the files whose change makes cargo run a build script again. They are those that
 * the script named with `rerun-if-changed`, or else all of its package. */
#pragma once

#include "shared/tools/declared/rule_files.h"

void cargo_watches_add(struct rule_files *files, uint32_t script);
