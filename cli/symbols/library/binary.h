/* binary: finds the files that are provably a module, or its debug information. */
#pragma once

#include "cli/symbols/library/elf_file.h"
#include "cli/symbols/library/lookup.h"

enum part {
    PART_CODE, /* with the exported symbols and the unwind tables */
    PART_SYMBOLS,
    PART_DWARF,
    PART_COUNT,
};

struct binary {
    const struct module *module;
    ARRAY(struct elf_file *) files;
    const struct elf_file *parts[PART_COUNT]; /* the file that has each, or NULL */
    const char *problem;                      /* with the recorded path, as in elf_file_open */
};

void binary_find(struct binary *binary, const struct module *module, const struct search *search);
void binary_close(struct binary *binary);
