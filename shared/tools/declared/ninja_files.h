/* ninja_files: gives ninja's children the files that their edges list, as those are now. ninja
 * decides by them, and a command need not open them. */
#pragma once

#include "shared/tools/declared/ninja_manifest.h"
#include "shared/tools/declared/readers.h"

/* It stops in silence when the reading's time is up, as no dependency rests on these. */
void ninja_files_add(struct run *run, struct ninja_manifest *manifest);
