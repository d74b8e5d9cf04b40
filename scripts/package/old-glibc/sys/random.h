/* glibc has this header from 2.25 on. */
#pragma once

#include <asm/unistd.h>
#include <linux/random.h>
#include <unistd.h>

static inline ssize_t getrandom(void *buffer, size_t size, unsigned flags)
{
    return syscall(__NR_getrandom, buffer, size, flags);
}
