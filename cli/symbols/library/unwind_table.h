/* unwind_table: where functions start, from .eh_frame_hdr, which even a stripped file keeps. */
#pragma once

#include "cli/symbols/library/elf_file.h"

struct unwind_table {
    const char *entries; /* sorted; the file owns them */
    size_t count;
    uint64_t base; /* what the entries are relative to */
    const char *frames;
    uint64_t frames_address, frames_size;
};

/* `file` may be NULL. The table is empty unless it has the layout that all linkers write. */
void unwind_table_open(struct unwind_table *table, const struct elf_file *file);
/* The start of the function that holds the address, or 0. */
uint64_t unwind_table_find(const struct unwind_table *table, uint64_t address);
