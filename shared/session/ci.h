/* ci: what a CI service's variables say of the build, as metadata. Never allocates. */
#pragma once

#include "shared/base/common.h"

/* `value` is `length` bytes, of any kind but NUL, and need not end with one. */
typedef void ci_visitor(void *context, const char *key, const char *value, size_t length);

/* Visits those of commit, branch, job, repository and traceparent that the environment gives. */
void ci_visit_metadata(ci_visitor *visit, void *context);
