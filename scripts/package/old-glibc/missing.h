/* What Linux has and the headers of glibc 2.17 lack. `make dist` includes this in every file. */
#pragma once

#include <features.h>

#include <asm/unistd.h>
#include <linux/memfd.h>
#include <linux/stat.h>
#include <stddef.h>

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
