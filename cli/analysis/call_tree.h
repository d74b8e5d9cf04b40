/* call_tree: where a profile's time and memory went, by function. */
#pragma once

#include "shared/model/build.h"

enum profile_measure {
    MEASURE_CPU_NS,
    MEASURE_ALLOCATED_BYTES,
    MEASURE_PEAK_BYTES, /* what each program's heap held at its own peak */
    MEASURE_MAPPED_BYTES,
};

#define NO_CALL UINT32_MAX

/* A function, as called along one path. Inlined functions count as called. */
struct call {
    const char *name; /* interned; module+0xoffset if it has none */
    uint32_t caller;  /* an earlier call; NO_CALL for the top ones, which are named for programs */
    int64_t self, total;
};

struct call_tree {
    ARRAY(struct call) calls;
    int64_t total;
    struct pool pool;
};

void call_tree_make(const struct build *build, enum profile_measure measure,
                    struct call_tree *tree);
void call_tree_free(struct call_tree *tree);
