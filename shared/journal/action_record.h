/* action_record: what go told a program that it started, in files that do not outlive the build.
 * The sampler writes it just after the program's sighting. */
#pragma once

#include "shared/journal/record.h"

/* Tail: the package as go describes it, then a uint32_t for each product that the program was
 * given. Folders and products are numbered as in shared/tools/toolchains/go.h. */
struct record_action {
    struct record_process subject;
    uint32_t folder; /* 0 if it was given no configuration */
    uint32_t unused;
};
