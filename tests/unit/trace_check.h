/* trace_check: what must hold of the trace of any journal. The fuzzers use it too, so it does
 * without CUnit. */
#pragma once

#include "shared/assembly/assemble.h"

/* A descriptor of an unnamed file with those contents. */
int file_of_bytes(const void *bytes, size_t size);
/* Initialises and fills `build`, which the caller frees even if the journal is refused. */
bool assemble_bytes(const void *bytes, size_t size, struct build *build, struct error *err);
/* The first rule that its profile breaks, or NULL. */
const char *profile_fault(const struct build *build);
/* Masks, names and writes the build. Returns the first rule that it or its trace breaks, or NULL.
 */
const char *trace_fault(struct build *build);
