/* modules: the program and its libraries, found by address without the loader's lock. */
#pragma once

#include "shared/journal/record.h"

void modules_start(void);
bool modules_is_own(uintptr_t address);
bool modules_path_matches(uintptr_t address, const char *globs);
/* Writes a RECORD_MODULE for each module of these frames that the journal lacks. It can fault if
 * another thread unloads a library. */
void modules_announce(const uint64_t *frames, size_t count, const struct record_origin *origin,
                      const char *journal);
