/* profile_edit: for those who make a profile, or move the programs that it refers to. */
#pragma once

#include "shared/model/build.h"

/* Finds what a profile already has. All zeros is the index of an empty profile. */
struct profile_index {
    struct map modules, frames, stacks;
};

/* Each gives the index of an equal item, which it adds if there is none. A module's texts are
 * copied. A new frame has no names. */
uint32_t profile_intern_module(struct build *build, struct profile_index *index,
                               struct module module);
uint32_t profile_intern_frame(struct profile *profile, struct profile_index *index, uint32_t module,
                              uint64_t address);
uint32_t profile_intern_stack(struct profile *profile, struct profile_index *index, uint32_t frame,
                              uint32_t caller);
void profile_index_free(struct profile_index *index);

/* Adds another profile, whose samples already go by this build's programs and clock. */
void profile_append(struct build *build, struct profile_index *index, const struct profile *part);
/* Gives the samples of program i to `places[i]`, or drops them if that is NO_PROGRAM. */
void profile_move_programs(struct profile *profile, const uint32_t *places);
/* Sorts by program, and sums the CPU samples that one program has of one stack. */
void profile_order(struct profile *profile);
