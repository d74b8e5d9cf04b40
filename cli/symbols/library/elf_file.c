#include "cli/symbols/library/elf_file.h"

#include "shared/base/memory.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

/* A file that was cut short has lost its section headers, which come last. */
static bool is_whole(const struct elf_file *file)
{
    GElf_Ehdr header;
    uint64_t size = (uint64_t)file->info.st_size;

    return file->elf && gelf_getehdr(file->elf, &header) && header.e_shoff <= size &&
           (uint64_t)header.e_shnum * header.e_shentsize <= size - header.e_shoff;
}

/* It looks first, since merely opening a device can set it off. */
static int open_regular(const char *path, struct stat *info, const char **problem)
{
    *problem = "is not a regular file";
    if (stat(path, info) == 0 && !S_ISREG(info->st_mode))
        return -1;

    int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        *problem = errno == ENOENT || errno == ENOTDIR ? "is missing" : "cannot be read";
    else if (fstat(fd, info) == 0 && S_ISREG(info->st_mode))
        return fd;
    else
        close(fd);
    return -1;
}

struct elf_file *elf_file_open(const char *path, const char **problem)
{
    struct stat info;
    const void *id = NULL;
    int fd = open_regular(path, &info, problem);

    if (fd < 0)
        return NULL;

    /* Not mapped: a running build may shorten the file, which would be a SIGBUS. */
    struct elf_file *file = mem_alloc(1, sizeof *file);
    *file = (struct elf_file){mem_strdup(path), fd, info, .elf = elf_begin(fd, ELF_C_READ, NULL)};
    if (!is_whole(file)) {
        *problem = "is corrupt, or not an ELF file";
        elf_file_close(file);
        return NULL;
    }

    ssize_t size = dwelf_elf_gnu_build_id(file->elf, &id);
    file->build_id = elf_file_format_id(id, size);
    return file;
}

void elf_file_close(struct elf_file *file)
{
    if (!file)
        return;
    elf_end(file->elf);
    close(file->fd);
    free(file->build_id);
    free(file->path);
    free(file);
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
    GElf_Shdr unwanted;
    size_t names;

    header = header ? header : &unwanted;
    if (elf_getshdrstrndx(file->elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (!gelf_getshdr(section, header) || header->sh_type == SHT_NOBITS)
            continue;

        const char *found = elf_strptr(file->elf, names, header->sh_name);
        if (found && strcmp(found, name) == 0)
            return section;
    }
    return NULL;
}

uint32_t elf_file_crc(const struct elf_file *file)
{
    unsigned char block[64 * KIB];
    uLong crc = 0;
    ssize_t size;

    for (off_t at = 0; (size = pread(file->fd, block, sizeof block, at)) > 0; at += size)
        crc = crc32(crc, block, (uInt)size);
    return (uint32_t)crc;
}

char *elf_file_format_id(const void *bytes, ssize_t size)
{
    char *hex = mem_alloc((size_t)MAX_OF(size, 0) + 1, 2);

    for (ssize_t i = 0; i < size; i++)
        snprintf(hex + 2 * i, 3, "%02x", ((const unsigned char *)bytes)[i]);
    return hex;
}
