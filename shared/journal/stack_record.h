/* stack_record: the bodies of the records that the stacks library writes. The rules of record.h
 * hold here too.
 *
 * A tail of frames is uint64_t addresses, innermost first. Each is of an instruction being run: the
 * writer has taken 1 from return addresses. A frame belongs to the latest RECORD_MODULE of the same
 * program that covers it; a fork that has not called exec starts with its parent's modules. */
#pragma once

#include "shared/journal/record.h"

enum {
    RECORD_MAX_FRAMES = 256
};

/* RECORD_MODULE; tail: its absolute path, and its build-id in hex, which may be empty. */
struct record_module {
    uint64_t start, end;            /* in the process */
    uint64_t load_bias;             /* what was added to the file's own addresses */
    int64_t file_size, modified_ns; /* to notice a replaced file that has no build-id; or 0 */
};

/* RECORD_CPU_SAMPLE; tail: frames. */
struct record_cpu_sample {
    int64_t cpu_ns; /* the time that the sample stands for */
};

enum allocation_kind {
    ALLOCATION_HEAP = 0,    /* malloc and its family */
    ALLOCATION_MAPPING = 1, /* an anonymous mapping */
};

/* RECORD_ALLOCATION; tail: frames. */
struct record_allocation {
    uint64_t address;
    uint64_t size;
    uint64_t weight_bytes; /* the bytes that the sample stands for */
    uint64_t kind;
};

/* RECORD_RELEASE: of a sampled block, or of any range of addresses for a mapping. */
struct record_release {
    uint64_t address;
    uint64_t size; /* for a mapping */
    uint64_t kind;
};

/* RECORD_PROFILING: once in each program that is profiled. */
struct record_profiling {
    int64_t cpu_period_ns;     /* 0 if CPU time is not sampled */
    int64_t heap_period_bytes; /* likewise */
    uint64_t own_allocator;    /* the program's malloc is not ours, so allocations may be missed */
};
