/* folding: finds the time traces that a build's programs wrote, and keeps their sums in the model,
 * so that the answers outlive the files. */
#pragma once

#include "shared/model/build.h"

/* It also takes the options that --compiler-traces added out of the commands. */
void folding_add_time_traces(struct build *build, const char *journal);
/* Removes the files that --compiler-traces put beside the journal. */
void folding_remove_files(const char *journal);
