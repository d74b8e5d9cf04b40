/* tiny_build: the build that the doctor traces. Its programs are proctrace itself under other
 * names, so it needs no shell or compiler. The root runs the writer, and then the reader. */
#pragma once

#include "shared/base/error.h"

#define TINY_PREFIX "proctrace-doctor-"
#define TINY_ROOT TINY_PREFIX "build"
/* Uses CPU time and heap, and writes TINY_FILE under another name, which it then changes. */
#define TINY_WRITER TINY_PREFIX "write"
#define TINY_READER TINY_PREFIX "read"
/* Each program's one argument. */
#define TINY_ARGUMENT "doctor"

/* In the build's working folder. */
#define TINY_FILE "product"
#define TINY_FILE_BYTES (256 * KIB)
#define TINY_CPU_US (60 * US_PER_MS)

/* Puts the programs in the folder, as links to `program`. */
bool tiny_build_install(const char *folder, const char *program, struct error *err);
/* Whether this process was started as one of them. */
bool tiny_build_is_caller(void);
/* Returns only if it fails. */
void tiny_build_play(struct error *err);
