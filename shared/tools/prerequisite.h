/* prerequisite: the edit that makes targets of make or ninja wait for another. */
#pragma once

#include "shared/tools/tool.h"

struct prerequisite {
    const struct program *scheduler;
    const char *const *targets; /* as the scheduler names them */
    size_t target_count;        /* at least 1 */
    const char *needed;
    bool is_order_only; /* `needed` is no file, so the targets must not be remade for it */
};

/* Appends the edit as an order without a capital or a full stop: "add `a.o: gen.h` to the
 * Makefile". If CMake or Meson wrote the scheduler's files, it gives the edit to theirs too. */
void prerequisite_add_advice(struct buffer *out, const struct prerequisite *prerequisite);
/* Appends a sentence on how to have one run of a command make both targets. */
void prerequisite_add_grouping(struct buffer *out, const struct program *scheduler,
                               const char *first, const char *second);
