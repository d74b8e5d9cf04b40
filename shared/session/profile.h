/* profile: reads the settings for call stacks, from options and variables alike. */
#pragma once

#include "shared/bare/ticket.h"
#include "shared/base/error.h"

/* Each is NULL if it was not given. For `cpu` and `heap`, "" and "1" mean the default. */
struct profile_texts {
    const char *cpu, *heap, *only, *duration;
};

/* On failure, `profile` asks for no stacks. */
bool profile_parse(const struct profile_texts *texts, struct ticket_profile *profile,
                   struct error *err);
