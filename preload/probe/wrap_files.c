/* The many names under which programs open, look for, rename, link and remove files. */
#include "preload/probe/files.h"
#include "preload/probe/symbols.h"
#include "preload/probe/time_file.h"
#include "shared/signal_safe/sys.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* On a 64-bit system a name that ends in 64 is the same function, and musl may lack it. */
#define NEXT_OR(name, plain)                                                        \
    __extension__({                                                                 \
        static any_function cached;                                                 \
        any_function found = symbols_next(&cached, #name, NULL);                    \
        (__typeof__(&(name)))(found ? found : symbols_next(&cached, #plain, NULL)); \
    })

static int looked(int result, int at, const char *path)
{
    if (result < 0 && errno == ENOENT)
        files_note_miss(at, path);
    return result;
}

static int opened(int fd, int at, const char *path, int flags)
{
    if (fd >= 0)
        files_note_open(fd, at, path, flags);
    return looked(fd, at, path);
}

/* The mode is passed on whether or not the caller gave one: libc reads it only when it must. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own */
#define WRAP_OPEN(name, plain, folder, parameters, arguments)               \
    EXPORT int name parameters                                              \
    {                                                                       \
        va_list rest;                                                       \
        va_start(rest, flags);                                              \
        mode_t mode = va_arg(rest, mode_t);                                 \
        va_end(rest);                                                       \
        int diverted;                                                       \
        if (time_file_divert(path, flags, &diverted))                       \
            return diverted;                                                \
        files_note_opening(folder, path, flags);                            \
        return opened(NEXT_OR(name, plain) arguments, folder, path, flags); \
    }

#define WRAP_FIXED_OPEN(name, plain, folder, parameters, arguments, open_flags)  \
    int name parameters;                                                         \
    EXPORT int name parameters                                                   \
    {                                                                            \
        files_note_opening(folder, path, open_flags);                            \
        return opened(NEXT_OR(name, plain) arguments, folder, path, open_flags); \
    }

#define WRAP_STREAM(name, plain, parameters, arguments)                   \
    EXPORT FILE *name parameters                                          \
    {                                                                     \
        files_note_opening(AT_FDCWD, path, flags_of(mode));               \
        return opened_stream(NEXT_OR(name, plain) arguments, path, mode); \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

WRAP_OPEN(open, open, AT_FDCWD, (const char *path, int flags, ...), (path, flags, mode))
WRAP_OPEN(open64, open, AT_FDCWD, (const char *path, int flags, ...), (path, flags, mode))
WRAP_OPEN(openat, openat, at, (int at, const char *path, int flags, ...), (at, path, flags, mode))
WRAP_OPEN(openat64, openat, at, (int at, const char *path, int flags, ...), (at, path, flags, mode))

/* What _FORTIFY_SOURCE turns those into. */
WRAP_FIXED_OPEN(__open_2, __open_2, AT_FDCWD, (const char *path, int flags), (path, flags), flags)
WRAP_FIXED_OPEN(__open64_2, __open_2, AT_FDCWD, (const char *path, int flags), (path, flags), flags)
WRAP_FIXED_OPEN(__openat_2, __openat_2, at, (int at, const char *path, int flags),
                (at, path, flags), flags)
WRAP_FIXED_OPEN(__openat64_2, __openat_2, at, (int at, const char *path, int flags),
                (at, path, flags), flags)

WRAP_FIXED_OPEN(creat, creat, AT_FDCWD, (const char *path, mode_t mode), (path, mode), O_WRONLY)
WRAP_FIXED_OPEN(creat64, creat, AT_FDCWD, (const char *path, mode_t mode), (path, mode), O_WRONLY)

/* `how` is a struct open_how, which starts with the flags. */
int probe_openat2(int at, const char *path, const uint64_t *how, size_t size);
EXPORT_SINCE(openat2, "2.43");
EXPORT int probe_openat2(int at, const char *path, const uint64_t *how, size_t size)
{
    __typeof__(&probe_openat2) next = NEXT_AS(probe_openat2, "openat2", NULL);

    if (!next) {
        errno = ENOSYS;
        return -1;
    }

    int fd = next(at, path, how, size);
    return fd < 0 ? looked(fd, at, path) : opened(fd, at, path, (int)*how);
}

#define WRAP_TEMPORARY(name, parameters, arguments)                                 \
    WRAP_FIXED_OPEN(name, name, AT_FDCWD, parameters, arguments, O_WRONLY | O_EXCL) \
    WRAP_FIXED_OPEN(name##64, name, AT_FDCWD, parameters, arguments, O_WRONLY | O_EXCL)

WRAP_TEMPORARY(mkstemp, (char *path), (path))
WRAP_TEMPORARY(mkstemps, (char *path, int suffix), (path, suffix))
WRAP_TEMPORARY(mkostemp, (char *path, int flags), (path, flags))
WRAP_TEMPORARY(mkostemps, (char *path, int suffix, int flags), (path, suffix, flags))

static int flags_of(const char *mode)
{
    int direction = strchr(mode, '+') ? O_RDWR : *mode == 'r' ? O_RDONLY : O_WRONLY;

    return direction | (*mode == 'a' ? O_APPEND : *mode == 'w' ? O_TRUNC : 0);
}

static FILE *opened_stream(FILE *stream, const char *path, const char *mode)
{
    if (stream)
        files_note_open(NEXT(fileno)(stream), AT_FDCWD, path, flags_of(mode));
    else
        looked(-1, AT_FDCWD, path);
    return stream;
}

WRAP_STREAM(fopen, fopen, (const char *path, const char *mode), (path, mode))
WRAP_STREAM(fopen64, fopen, (const char *path, const char *mode), (path, mode))
WRAP_STREAM(freopen, freopen, (const char *path, const char *mode, FILE *old), (path, mode, old))
WRAP_STREAM(freopen64, freopen, (const char *path, const char *mode, FILE *old), (path, mode, old))

static int accessed(int result, int at, const char *path)
{
    if (result == 0)
        files_note_found(path);
    return looked(result, at, path);
}

EXPORT int access(const char *path, int mode)
{
    return accessed(NEXT(access)(path, mode), AT_FDCWD, path);
}

EXPORT int faccessat(int at, const char *path, int mode, int flags)
{
    return accessed(NEXT(faccessat)(at, path, mode, flags), at, path);
}

EXPORT int unlink(const char *path)
{
    files_note_removing(AT_FDCWD, path);
    return NEXT(unlink)(path);
}

EXPORT int unlinkat(int at, const char *path, int flags)
{
    files_note_removing(at, path);
    return NEXT(unlinkat)(at, path, flags);
}

EXPORT int remove(const char *path)
{
    files_note_removing(AT_FDCWD, path);
    return NEXT(remove)(path);
}

static int named(int result, int from_fd, const char *from, int to_fd, const char *to,
                 enum file_use use)
{
    if (result == 0)
        files_note_name(from_fd, from, to_fd, to, use);
    return result;
}

EXPORT int rename(const char *from, const char *to)
{
    files_note_removing(AT_FDCWD, to);
    return named(NEXT(rename)(from, to), AT_FDCWD, from, AT_FDCWD, to, FILE_RENAMED);
}

EXPORT int renameat(int from_fd, const char *from, int to_fd, const char *to)
{
    files_note_removing(to_fd, to);
    return named(NEXT(renameat)(from_fd, from, to_fd, to), from_fd, from, to_fd, to, FILE_RENAMED);
}

/* glibc has it from 2.28 on. */
EXPORT int renameat2(int from_fd, const char *from, int to_fd, const char *to, unsigned flags)
{
    /* With a flag, what is there stays or only moves. */
    if (flags == 0)
        files_note_removing(to_fd, to);

    int result = NEXT(renameat2)
                     ? NEXT(renameat2)(from_fd, from, to_fd, to, flags)
                     : (int)NEXT(syscall)(SYS_renameat2, from_fd, from, to_fd, to, flags);

    return named(result, from_fd, from, to_fd, to, FILE_RENAMED);
}

EXPORT int link(const char *from, const char *to)
{
    return named(NEXT(link)(from, to), AT_FDCWD, from, AT_FDCWD, to, FILE_LINKED);
}

EXPORT int linkat(int from_fd, const char *from, int to_fd, const char *to, int flags)
{
    return named(NEXT(linkat)(from_fd, from, to_fd, to, flags), from_fd, from, to_fd, to,
                 FILE_LINKED);
}
