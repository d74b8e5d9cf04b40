/* core: what the CPU sampler and the heap sampler share.
 *
 * This library keeps the probe's rules, so that it loads under any glibc: it links no libc and no
 * libm, makes its own system calls with SYS, and finds what it wraps with NEXT, which never
 * allocates. Its wrappers are called before it starts, and in programs where it never does. */
#pragma once

#include "preload/probe/symbols.h"
#include "shared/journal/stack_record.h"

/* Any other kind of thread-local variable may allocate on first use. */
#define STACKS_PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))

/* All zero until the library starts. */
struct stacks_settings {
    int64_t cpu_period_ns;     /* 0 if CPU time is not sampled */
    int64_t heap_period_bytes; /* likewise */
};

extern struct stacks_settings stacks_settings __attribute__((visibility("hidden")));

/* False before the start, and under a seccomp filter, where no system call is safe. */
bool stacks_running(void);
/* Also false after --profile-duration. It may read the clock, so ask only when a record is due. */
bool stacks_sampling(void);
/* False if this thread is in the library already, or is proctrace's own. Else call stacks_leave. */
bool stacks_enter(void);
void stacks_leave(void);

enum {
    SEND_STACK = 1,  /* add the caller's stack, less this library's frames */
    SEND_URGENT = 2, /* it alone matters to the profile, so it must not be held back */
};

/* Posts a record to the outbox, after the modules that it needs. Call it between stacks_enter and
 * stacks_leave. Leaves errno alone. */
void stacks_send(enum record_type type, const void *body, size_t size, unsigned how);
