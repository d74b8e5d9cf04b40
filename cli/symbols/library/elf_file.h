/* elf_file: an ELF file that is open for reading. */
#pragma once

#include "shared/base/common.h"

#include <gelf.h>
#include <sys/stat.h>

struct elf_file {
    char *path;
    int fd;
    struct stat info;
    Elf *elf;
    char *build_id; /* in hex; empty if it has none */
};

/* Opens only regular files. On failure it gives NULL, and `*problem` follows the file's name in a
 * sentence: "is missing". */
struct elf_file *elf_file_open(const char *path, const char **problem);
/* Takes NULL. */
void elf_file_close(struct elf_file *file);
/* The section of that name, if the file holds its contents. `header` may be NULL. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);
/* The checksum that .gnu_debuglink uses. */
uint32_t elf_file_crc(const struct elf_file *file);
/* The bytes in hex; empty if `size` is not positive. Free it. */
char *elf_file_format_id(const void *bytes, ssize_t size);
