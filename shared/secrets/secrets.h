/* secrets: masks credentials in a build before anything is shown or stored. See docs/secrets.md. */
#pragma once

#include "shared/model/build.h"

/* Finds the secrets in the programs' `argv`, the metadata, the warnings and the variables of
 * `environment` (may be NULL). Replaces them with SECRET_MASK there and in every path, label and
 * name. Call it before the programs are named. Texts may be shared, so a changed one is a new copy
 * in the pool.
 */
void secrets_mask_build(struct build *build, char *const *environment);
/* Masks the secrets of those variables in warnings that were added since. */
void secrets_mask_warnings(struct build *build, char *const *environment);
