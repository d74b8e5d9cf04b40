/* invocation_title: how people tell the invocations of a build apart. Each goes by its root. */
#pragma once

#include "shared/base/buffer.h"
#include "shared/model/build.h"

/* Its working folder, below the one that holds those of all invocations; "" if it is that one. */
const char *invocation_folder(const struct build *build, uint32_t root);
/* Appends the command, with the tool's bare name and cut short if it is long. */
void invocation_add_command(struct buffer *out, const struct build *build, uint32_t root);
/* Appends that, its folder, and its host if there are several. */
void invocation_add_title(struct buffer *out, const struct build *build, uint32_t root);
