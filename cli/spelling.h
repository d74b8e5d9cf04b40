/* spelling: finds the name that a mistyped word most likely meant. */
#pragma once

#include "shared/base/common.h"

/* Set `typed`, leave the rest zero, and offer each name in turn. */
struct spelling {
    const char *typed;
    const char *nearest; /* NULL if no name was near enough; the first of equals */
    size_t edits;
};

void spelling_consider(struct spelling *spelling, const char *name);
