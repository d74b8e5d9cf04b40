/* step_key: an identity for each step that is the same in the next run and in another checkout.
 *
 * A step goes by its title, if it has one, or else by its main lasting output, so that a changed
 * flag leaves it the same step. One with none goes by its command and folder. That text is its
 * stem, and steps that share a stem are numbered: "STEM#2". A step's commander is the program whose
 * words are taken for its command: its first program, or for a subshell the first command in it. */
#pragma once

#include "shared/graph/steps.h"
#include "shared/tools/portable.h"

struct step_identity {
    const char *stem; /* interned in the pool */
    uint32_t repeat;  /* how many steps with this stem come before it */
    bool by_output;   /* the stem is a path */
};

struct step_keys {
    const struct build *build;
    const struct steps *steps;
    const char **build_folders; /* by invocation; each may be NULL */
    const char **keys;          /* by step, as are the identities */
    struct step_identity *identities;
    const uint32_t *commanders; /* by step */
};

/* A key for each step, unique in the build. `pool` owns them. */
struct step_keys step_keys_find(const struct build *build, const struct steps *steps,
                                struct pool *pool);
/* These append the parts of the stem that the step would have without outputs. */
void step_keys_add_command(struct buffer *out, const struct step_keys *keys, uint32_t step);
void step_keys_add_folder(struct buffer *out, const struct step_keys *keys, uint32_t step);
