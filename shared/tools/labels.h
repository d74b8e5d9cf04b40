/* labels: the names of tests and packages, which only a scheduler's own files have. */
#pragma once

#include "shared/model/build.h"

/* Sets the `label` of the programs that it can. Call it before secrets are masked. */
void labels_read(struct build *build);
