/* bell: lets any process of a build wake the sampler thread. It is a futex on the journal's first
 * word, which never changes. Only the kernel reads the mapping, so it cannot raise SIGBUS. */
#pragma once

#include "shared/journal/record.h"
#include "shared/signal_safe/sys.h"

#include <linux/futex.h>

/* NULL on failure. The mapping is of an open file of its own, so it keeps no lock alive. */
static inline void *bell_open(const char *journal)
{
    int fd = sys_open(AT_FDCWD, journal, O_RDONLY | O_NONBLOCK);
    long address = SYS(mmap, 0, sizeof(uint32_t), PROT_READ, MAP_SHARED, fd, 0);

    SYS(close, fd);
    return address < 0 ? NULL : (void *)address;
}

static inline void bell_close(void *bell)
{
    if (bell)
        SYS(munmap, bell, sizeof(uint32_t));
}

/* Whether anyone was waiting. A later waiter does not hear it. */
static inline bool bell_ring(void *bell)
{
    return bell && SYS(futex, bell, FUTEX_WAKE, 1) > 0;
}

/* Returns 0 if it rang, -ETIMEDOUT at that monotonic time, or another error. */
static inline long bell_await(void *bell, const struct timespec *deadline)
{
    return SYS(futex, bell, FUTEX_WAIT_BITSET, RECORD_MAGIC, deadline, NULL,
               FUTEX_BITSET_MATCH_ANY);
}
