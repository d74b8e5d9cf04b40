/* lock: who is at work on a journal. A lock belongs to an open file, and goes with it however its
 * holder ends. Never allocates. */
#pragma once

#include <stdbool.h>

enum journal_lock {
    LOCK_OF_LAUNCHER, /* a launcher is waiting for the root, and will write the trace */
    LOCK_OF_SAMPLER,  /* the root's sampler thread is running */
    LOCK_OF_FINISHER, /* the trace is being written */
};

/* `fd` must be open for writing. */
bool journal_lock(int fd, enum journal_lock lock, bool wait);
void journal_unlock(int fd, enum journal_lock lock);
/* Whether it is held through some other open file. */
bool journal_is_locked(int fd, enum journal_lock lock);
