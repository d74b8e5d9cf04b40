/* ninja_files: gives ninja's children the files that their edges list. See rule_files.h. */
#pragma once

#include "shared/tools/declared/ninja_manifest.h"
#include "shared/tools/declared/readers.h"

void ninja_files_add(struct run *run, struct ninja_manifest *manifest);
