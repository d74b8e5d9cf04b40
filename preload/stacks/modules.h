/* modules: the program and its libraries, found by address without the loader's lock. */
#pragma once

#include "shared/journal/record.h"

struct module_code {
    uintptr_t start, end;
    uint64_t identity; /* differs for any other code that is ever loaded there */
};

void modules_start(void);
bool modules_is_own(uintptr_t address);
bool modules_path_matches(uintptr_t address, const char *globs);
/* False outside any module, and in a library that has no build-id to tell it from a rebuilt one. */
bool modules_find_code(uintptr_t address, struct module_code *code);
/* Writes a RECORD_MODULE for each module of these frames that the journal lacks. It can fault if
 * another thread unloads a library. */
void modules_announce(const uint64_t *frames, size_t count, const struct record_origin *origin);
