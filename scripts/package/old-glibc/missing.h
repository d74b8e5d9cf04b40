/* What Linux has and the headers of glibc 2.17 lack. `make dist` includes this in every file. */
#pragma once

#include <features.h>

#include <asm/unistd.h>
#include <linux/memfd.h>
#include <linux/stat.h>
#include <stddef.h>
#include <time.h>

#define SYS_statx __NR_statx
#define AT_STATX_DONT_SYNC 0x4000

#define F_OFD_GETLK 36
#define F_OFD_SETLK 37
#define F_OFD_SETLKW 38

/* posix_spawnattr_setflags refuses it before glibc 2.26. */
#define POSIX_SPAWN_SETSID 0x80

long syscall(long number, ...) __THROW;
#define memfd_create(name, flags) ((int)syscall(__NR_memfd_create, name, flags))

/* proctrace only wraps these. */
int renameat2(int from_fd, const char *from, int to_fd, const char *to, unsigned flags);
void *reallocarray(void *old, size_t count, size_t size);

/* Before glibc 2.19, %z reads neither "Z" nor "+01:00". */
static inline char *strptime_with_zones(const char *text, const char *format, struct tm *parts)
{
    struct tm zone = {0};

    if (__builtin_strcmp(format, "%z") != 0)
        return strptime(text, format, parts);
    if (*text == 'Z') {
        parts->tm_gmtoff = 0;
        return (char *)text + 1;
    }

    long sign = (*text == '+') - (*text == '-');
    char *rest = sign ? strptime(text + 1, "%H", &zone) : NULL;
    if (rest && *rest)
        rest = strptime(rest + (*rest == ':'), "%M", &zone);
    parts->tm_gmtoff = sign * (zone.tm_hour * 3600 + zone.tm_min * 60);
    return rest;
}
#define strptime strptime_with_zones
