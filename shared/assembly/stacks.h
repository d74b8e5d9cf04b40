/* stacks: turns the addresses in a record into a call stack of the build's profile. */
#pragma once

#include "shared/assembly/images.h"
#include "shared/model/profile_edit.h"

/* Until stack_records_store, the `program` of a sample or an allocation holds its image. */
struct stacks {
    struct images images;
    struct profile_index index;
    struct map sample_by_stack, block_by_address; /* each within an image */
    int64_t total_cpu_ns, total_bytes;
    bool wanted; /* a profile was asked for */
};

void stacks_apply_module(struct assembly *assembly, uint32_t image, struct record *record);
/* Takes the rest of the record's tail, and gives the index of its stack. */
uint32_t stacks_take(struct assembly *assembly, uint32_t image, struct record *record);
/* False if the amount would take the total out of bounds. */
bool stacks_add_to_total(int64_t *total, int64_t amount);
void stacks_free(struct stacks *stacks);
