/* stacks: makes the build's profile from the records of stack_record.h. */
#pragma once

#include "shared/assembly/images.h"
#include "shared/model/profile_edit.h"

/* Until stacks_store, the `program` of a sample or an allocation holds its image. */
struct stacks {
    struct images images;
    struct profile_index index;
    struct map sample_by_stack, block_by_address; /* each within an image */
    int64_t total_cpu_ns, total_bytes;
    bool wanted; /* a profile was asked for */
};

/* Takes every record, after the probe's were applied. */
void stacks_apply(struct assembly *assembly, struct record *record);
/* Gives samples to their programs. It comes after totals_fill and before tree_arrange. */
void stacks_store(struct assembly *assembly);
void stacks_free(struct stacks *stacks);
