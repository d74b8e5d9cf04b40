/* costly_files: the project's own files, by the CPU time that a change to each would cost. It is
 * what touch.h gives for one file, worked out for all of them at once. */
#pragma once

#include "cli/answers/rebuild/recipes.h"

struct costly_file {
    const char *path;
    uint32_t readers; /* recipes that read or list it */
    uint32_t step_count;
    int64_t cpu_us;
};

struct costly_files {
    struct costly_file *items; /* the costliest first */
    size_t count, capacity;
};

/* The recipes need their feeds. The caller frees `items`. */
struct costly_files costly_files_find(const struct recipes *recipes);
