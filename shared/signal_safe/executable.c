#include "shared/signal_safe/executable.h"

#include "shared/signal_safe/chars.h"
#include "shared/signal_safe/sys.h"

#include <elf.h>
#include <string.h>
#include <unistd.h>

#if defined(__x86_64__)
#define NATIVE_MACHINE EM_X86_64
#else
#define NATIVE_MACHINE EM_AARCH64
#endif

enum {
    HEAD_SIZE = 1024, /* holds the program headers and the loader's name of nearly every program */
    MAX_INTERPRETER_DEPTH = 4,
    MAX_DYNAMIC_ENTRIES = 256,
    MAX_NOTES_SIZE = 512,
};

struct open_file {
    int fd;
    size_t head_size;
    union {
        Elf64_Ehdr header;
        char head[HEAD_SIZE];
    };
};

static size_t read_at(const struct open_file *file, uint64_t offset, void *out, size_t size)
{
    if (offset <= file->head_size && size <= file->head_size - offset) {
        memcpy(out, file->head + offset, size);
        return size;
    }

    long length = SYS(pread64, file->fd, out, size, offset);
    return (size_t)MAX_OF(length, 0);
}

static bool read_segment(const struct open_file *file, size_t index, Elf64_Phdr *segment)
{
    return index < file->header.e_phnum &&
           read_at(file, file->header.e_phoff + index * sizeof *segment, segment,
                   sizeof *segment) == sizeof *segment;
}

/* For PT_LOAD, finds the segment that holds `address`. */
static bool find_segment(const struct open_file *file, uint32_t type, uint64_t address,
                         Elf64_Phdr *segment)
{
    for (size_t i = 0; read_segment(file, i, segment); i++)
        if (segment->p_type == type &&
            (type != PT_LOAD || address - segment->p_vaddr < segment->p_filesz))
            return true;
    return false;
}

/* Go's linker signs its programs with a note. */
static bool has_go_note(const struct open_file *file)
{
    Elf64_Phdr segment = {0};
    struct {
        Elf64_Nhdr header;
        char owner[4];
    } note = {0};

    for (size_t i = 0; read_segment(file, i, &segment); i++) {
        uint64_t size = segment.p_type == PT_NOTE ? MIN_OF(segment.p_filesz, MAX_NOTES_SIZE) : 0;

        for (uint64_t at = 0; at < size && read_at(file, segment.p_offset + at, &note, sizeof note);
             at += sizeof note.header + (note.header.n_namesz + 3UL) / 4 * 4 +
                   (note.header.n_descsz + 3UL) / 4 * 4)
            if (memcmp(note.owner, "Go", sizeof "Go") == 0)
                return true;
    }
    return false;
}

/* The address of the name of the first library that it needs; 0 if there is none. */
static uint64_t first_library_address(const struct open_file *file)
{
    Elf64_Phdr dynamic = {0};
    Elf64_Dyn entries[16] = {{0}};
    uint64_t strings = 0, name = 0;

    if (!find_segment(file, PT_DYNAMIC, 0, &dynamic))
        return 0;
    for (size_t i = 0; i < MAX_DYNAMIC_ENTRIES && !(strings && name); i++) {
        const Elf64_Dyn *entry = &entries[i % ARRAY_LEN(entries)];

        if (entry == entries &&
            read_at(file, dynamic.p_offset + i * sizeof *entry, entries, sizeof entries) == 0)
            break;
        if (entry->d_tag == DT_NULL)
            break;
        if (entry->d_tag == DT_STRTAB)
            strings = entry->d_un.d_ptr;
        if (entry->d_tag == DT_NEEDED && !name)
            name = entry->d_un.d_val;
    }
    return strings && name ? strings + name : 0;
}

static void find_asan_runtime(const struct open_file *file, struct executable *executable)
{
    char name[sizeof executable->asan_runtime] = "";
    uint64_t address = first_library_address(file);
    Elf64_Phdr segment = {0};

    if (!address || !find_segment(file, PT_LOAD, address, &segment))
        return;
    read_at(file, segment.p_offset + (address - segment.p_vaddr), name, sizeof name - 1);
    executable->has_sanitizer = chars_match_globs("lib[alt]san.so*,libclang_rt.*", name);
    if (chars_after(name, "libasan.so") || chars_after(name, "libclang_rt.asan"))
        memcpy(executable->asan_runtime, name, sizeof name);
}

static enum executable_kind kind_by_loader(const struct open_file *file, const Elf64_Phdr *segment)
{
    char tail[40] = "";
    size_t size = MIN_OF(segment->p_filesz, sizeof tail - 1);

    read_at(file, segment->p_offset + segment->p_filesz - size, tail, size);

    const char *loader = chars_base_name(tail);
    if (chars_after(loader, "ld-musl"))
        return EXECUTABLE_MUSL;
    return chars_match_globs("ld-linux*,ld-2.*,ld.so*,ld-lsb*", loader) ? EXECUTABLE_GLIBC
                                                                        : EXECUTABLE_FOREIGN;
}

static enum executable_kind kind_of_elf(const struct open_file *file, const char *name)
{
    const Elf64_Ehdr *header = &file->header;
    Elf64_Phdr segment = {0};

    if (header->e_machine == EM_386 && NATIVE_MACHINE == EM_X86_64)
        return EXECUTABLE_I386;
    if (header->e_machine != NATIVE_MACHINE || header->e_ident[EI_CLASS] != ELFCLASS64)
        return EXECUTABLE_FOREIGN;
    /* qemu hands its environment to the loader of the program that it emulates. */
    if (chars_after(name, "qemu-"))
        return EXECUTABLE_FOREIGN;
    if (find_segment(file, PT_INTERP, 0, &segment))
        return kind_by_loader(file, &segment);
    return chars_match_globs("ld-*.so*,ld.so*", name) ? EXECUTABLE_LOADER : EXECUTABLE_STATIC;
}

/* Cuts the interpreter's path out of a script's first line. */
static const char *take_interpreter(char *head)
{
    char *start = head + 2;

    while (*start == ' ' || *start == '\t')
        start++;

    char *end = start;
    while (*end && *end != ' ' && *end != '\t' && *end != '\n')
        end++;
    *end = '\0';
    return *start ? start : NULL;
}

static bool is_runnable(const struct stat *info)
{
    return S_ISREG(info->st_mode) && (info->st_mode & (S_IXUSR | S_IXGRP | S_IXOTH));
}

/* Sets the kind, or returns the interpreter to look at next, which lies in `file`. */
static const char *inspect_file(int dir_fd, const char *path, struct open_file *file,
                                struct executable *executable)
{
    struct stat info = {0};
    char name[32];
    struct chars name_chars = chars_in(name, sizeof name);

    /* This comes first: it also rejects a bad pointer, and opening a FIFO has effects. */
    long result = SYS(newfstatat, dir_fd, path, &info, dir_fd == AT_FDCWD ? 0 : AT_EMPTY_PATH);
    if (result != 0 || !is_runnable(&info)) {
        executable->kind = EXECUTABLE_MISSING;
        return NULL;
    }
    chars_add(&name_chars, chars_base_name(path));
    file->fd = *path ? sys_open(dir_fd, path, O_RDONLY | O_NONBLOCK) : dir_fd;
    if (file->fd < 0)
        return NULL;

    bool opened = *path;
    const char *interpreter = NULL;
    file->head_size = sys_read_text(file->fd, file->head, sizeof file->head, 0);
    if (chars_after(file->head, "#!")) {
        interpreter = take_interpreter(file->head);
    } else if (file->head_size >= sizeof file->header && chars_after(file->head, ELFMAG)) {
        executable->kind =
            info.st_mode & (S_ISUID | S_ISGID) ? EXECUTABLE_PRIVILEGED : kind_of_elf(file, name);
        if (executable->kind == EXECUTABLE_GLIBC)
            find_asan_runtime(file, executable);
        executable->is_go = executable_can_preload(executable) && has_go_note(file);
    }
    if (opened)
        SYS(close, file->fd);
    return interpreter;
}

void executable_inspect(int dir_fd, const char *path, struct executable *executable)
{
    struct open_file file;

    *executable = (struct executable){.kind = EXECUTABLE_UNKNOWN, .path = path};
    for (int depth = 0; path && depth <= MAX_INTERPRETER_DEPTH; depth++)
        path = inspect_file(depth == 0 ? dir_fd : AT_FDCWD, path, &file, executable);
}

const char *executable_search(const char *name, const char *search_path, char *storage, size_t size)
{
    if (!*name || strchr(name, '/'))
        return name;
    for (const char *folder = search_path ? search_path : "/bin:/usr/bin"; folder;) {
        const char *colon = strchr(folder, ':');
        struct chars path = chars_in(storage, size);
        struct stat info = {0};

        chars_append(&path, folder, colon ? (size_t)(colon - folder) : strlen(folder));
        chars_add(&path, path.length ? "/" : "./");
        chars_add(&path, name);
        if (!path.overflowed && SYS(newfstatat, AT_FDCWD, storage, &info) == 0 &&
            is_runnable(&info) && SYS(faccessat, AT_FDCWD, storage, X_OK) == 0)
            return storage;
        folder = colon ? colon + 1 : NULL;
    }
    return name;
}

bool executable_can_preload(const struct executable *executable)
{
    return executable->kind == EXECUTABLE_GLIBC || executable->kind == EXECUTABLE_MUSL ||
           executable->kind == EXECUTABLE_LOADER;
}

bool executable_can_report(const struct executable *executable)
{
    return executable_can_preload(executable) && !executable->is_go;
}
