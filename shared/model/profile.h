/* profile: the call stacks that were sampled in a build. Part of the build model, whose pool owns
 * the texts. Everything refers to what comes before it by index. */
#pragma once

#include "shared/base/memory.h"

#define NO_MODULE UINT32_MAX
#define NO_STACK UINT32_MAX

/* A program's file or a library, once for the whole build. */
struct module {
    const char *path;
    const char *build_id;           /* in hex; empty if it has none */
    int64_t file_size, modified_ns; /* 0 if unknown */
    uint64_t start, end;            /* in the file's own addresses */
    bool symbolized;                /* its frames have all the names that the file could give */
};

struct frame_name {
    const char *function; /* demangled */
    const char *file;     /* or NULL */
    uint32_t line;        /* or 0 */
};

struct frame {
    uint64_t address; /* the file's own; the process's if there is no module */
    /* With no name, the start of its function if that is known, which views group by; else 0. */
    uint64_t function_start;
    const struct frame_name *names; /* the innermost inlined function first */
    uint32_t name_count;
    uint32_t module; /* or NO_MODULE */
};

/* A stack is its innermost node. Stacks share their callers. */
struct stack_node {
    uint32_t frame;
    uint32_t caller; /* an earlier node, or NO_STACK */
};

/* All the samples of one stack in one program. */
struct cpu_sample {
    uint32_t program, stack;
    int64_t count, cpu_ns;
};

/* A sampled block, which stands for weight_bytes / size like it. */
struct allocation {
    uint32_t program, stack;
    int64_t size, weight_bytes;
    int64_t made_us;
    int64_t freed_us; /* UNMEASURED if its program ended first */
    bool is_mapping;
};

struct profile {
    int64_t cpu_period_ns, heap_period_bytes; /* 0 for a kind that was not recorded */
    ARRAY(struct module) modules;
    ARRAY(struct frame) frames;
    ARRAY(struct stack_node) stacks;
    ARRAY(struct cpu_sample) cpu_samples;
    ARRAY(struct allocation) allocations; /* in order of time within each program */
};
